// The primitives that the host calls in this browser.
import type { BrowserMethods, Outcome } from '../../protocol.gen';

type Handlers = {
  [Name in keyof BrowserMethods]: (params: BrowserMethods[Name]['params']) => Promise<BrowserMethods[Name]['output']>;
};

const handlers: Handlers = {
  'tabs.list': async () =>
    (await chrome.tabs.query({})).map(({ id = -1, url = '', title = '', active, windowId }) => ({
      tabId: id,
      url,
      title,
      active,
      windowId,
    })),
};

/** Never rejects. */
export async function answerHost(method: string, params: unknown): Promise<Outcome> {
  return { ok: await handlers[method as keyof Handlers](params as never) };
}
