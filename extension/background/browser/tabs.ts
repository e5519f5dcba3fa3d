// Listing, opening and steering tabs.
import { ProblemError } from '../../problem';
import type { ActiveTab, CreateTabParams, Landing, NavigateParams, Tab } from '../../protocol.gen';
import { watching } from './watch';

chrome.windows.onFocusChanged.addListener(windowId => {
  if (windowId !== chrome.windows.WINDOW_ID_NONE) void chrome.storage.session.set({ focusedAt: Date.now() });
});

function toTab({ id = -1, url, pendingUrl, title = '', active, windowId }: chrome.tabs.Tab): Tab {
  return { tabId: id, url: url || pendingUrl || 'about:blank', title, active, windowId };
}

export async function listTabs(): Promise<Tab[]> {
  return (await chrome.tabs.query({})).map(toTab);
}

export async function getTab(tabId: number): Promise<Tab> {
  try {
    return toTab(await chrome.tabs.get(tabId));
  } catch {
    const nextStep = 'Pass the tabId of another from tabs_list, or open one with tabs_create.';
    throw new ProblemError('notFound', `Tab ${tabId} is closed.`, nextStep);
  }
}

export async function activeTab(): Promise<ActiveTab | null> {
  const [window, { focusedAt = 0 }] = await Promise.all([
    chrome.windows.getLastFocused({ populate: true, windowTypes: ['normal', 'popup'] }).catch(() => undefined),
    chrome.storage.session.get<{ focusedAt?: number }>('focusedAt'),
  ]);
  const tab = window?.tabs?.find(({ active }) => active);
  if (!window || !tab) return null;
  const usedAt = Math.round(Math.max(focusedAt, tab.lastAccessed ?? 0));
  return { tab: toTab(tab), windowFocused: window.focused, usedAt };
}

export function createTab({ url, active, timeoutMs }: CreateTabParams): Promise<Landing> {
  return watching(async watch => {
    // A browser can keep running with no window, as it does on macOS.
    const hasWindow = (await chrome.windows.getAll({ windowTypes: ['normal'] })).length > 0;
    const tab = hasWindow
      ? await chrome.tabs.create({ url, active })
      : (await chrome.windows.create({ url, focused: active }))?.tabs?.[0];
    const tabId = tab?.id ?? -1;
    const state = await watch.load(tabId, 0, 'loaded', timeoutMs);
    return { tab: await getTab(tabId), state };
  });
}

export function navigate({ tabId, url, until, timeoutMs }: NavigateParams): Promise<Landing> {
  return watching(async watch => {
    await getTab(tabId);
    await chrome.tabs.update(tabId, { url });
    const state = await watch.load(tabId, 0, until, timeoutMs, url);
    return { tab: await getTab(tabId), state };
  });
}
