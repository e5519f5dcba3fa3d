// The buttons that Sideclaw draws on a claimed page, as the user sees and presses them.
import { until } from './browser.mjs';

/** The overlay's words, each with its middle, seen through the closed shadow root. */
export async function overlayOf(page) {
  const devtools = await page.context().newCDPSession(page);
  const flat = node => [node, ...[...(node.shadowRoots ?? []), ...(node.children ?? [])].flatMap(flat)];
  const parts = {};
  try {
    const { root } = await devtools.send('DOM.getDocument', { depth: -1, pierce: true });
    for (const { nodeId, attributes } of flat(root).filter(node => node.attributes?.includes('data-text'))) {
      const { content } = (await devtools.send('DOM.getBoxModel', { nodeId })).model;
      parts[attributes[attributes.indexOf('data-text') + 1]] = [content[0] + 8, content[1] + 8];
    }
  } catch {
    return { changing: [] };
  } finally {
    await devtools.detach();
  }
  return parts;
}

export const placeOf = (page, word) => until(word, async () => (await overlayOf(page))[word]);
export const press = async (page, word) => page.mouse.click(...(await placeOf(page, word)));
