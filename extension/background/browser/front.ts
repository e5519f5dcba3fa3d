// Keeps the user's tab in front when a page behind it opens another.

const REMEMBERED = 10;

/** By window: the tabs that have been in front, the latest first. */
const history = new Map<number, number[]>();
let ready: Promise<void> | undefined;

function note({ tabId, windowId }: { tabId: number; windowId: number }): void {
  history.set(windowId, [tabId, ...(history.get(windowId) ?? [])].slice(0, REMEMBERED));
}

export function followFront(): Promise<void> {
  ready ??= chrome.tabs.query({ active: true }).then(tabs => {
    for (const { id = -1, windowId } of tabs) note({ tabId: id, windowId });
    chrome.tabs.onActivated.addListener(note);
  });
  return ready;
}

export async function restoreFront(source: number, opened: number[]): Promise<void> {
  for (const { id = -1, windowId } of opened.length ? await chrome.tabs.query({ active: true }) : []) {
    const before = history.get(windowId)?.find(tabId => !opened.includes(tabId));
    if (!opened.includes(id) || before === undefined || before === source) continue;
    await chrome.tabs.update(before, { active: true }).catch(() => {});
  }
}
