// Moves claimed tabs into the "Agent" tab group of their window, and back to where they were.
import { t } from '../../ui/i18n';

const NO_GROUP = -1;
const LOOKS = { title: t('agentGroup'), color: 'orange' } as const;
/** The tab strip cannot be changed while the user drags a tab. */
const DRAG_RETRY_MS = 500;

/** Kept in session storage, so that the next service worker can undo what this one did. */
interface Strip {
  /** Tab ids in the order that they had before any was moved. */
  order: number[];
  moved: { tabId: number; group: chrome.tabGroups.TabGroup | null }[];
}

let wanted = new Set<number>();
let turns: Promise<void> = Promise.resolve();

export function groupClaimedTabs(claimed: Set<number>): void {
  wanted = claimed;
  turns = turns.then(arrange).catch((error: Error) => {
    // A tab or a group that has closed meanwhile is gone at the next try.
    if (/dragging|No (tab|group) with id/.test(error.message))
      setTimeout(() => groupClaimedTabs(wanted), DRAG_RETRY_MS);
    else console.error('The tab strip could not be arranged.', error);
  });
}

async function arrange(): Promise<void> {
  const claimed = wanted;
  const { strip = { order: [], moved: [] } } = await chrome.storage.session.get<{ strip?: Strip }>('strip');
  const save = (): Promise<void> => chrome.storage.session.set({ strip });
  for (const home of strip.moved.filter(({ tabId }) => !claimed.has(tabId))) {
    await putBack(home, strip);
    strip.moved = strip.moved.filter(other => other !== home);
    await save();
  }

  const [tabs, ours] = await Promise.all([chrome.tabs.query({ windowType: 'normal' }), agentGroups()]);
  strip.order = [...new Set([...(strip.moved.length ? strip.order : []), ...tabs.map(idOf)])];
  for (const tab of tabs) {
    const [tabId, inOurs] = [idOf(tab), ours.has(tab.groupId)];
    // The browser puts a tab that a claimed one opens in the same group, and restores groups at start.
    if (inOurs && !claimed.has(tabId)) await chrome.tabs.ungroup(tabId);
    if (!claimed.has(tabId) || tab.pinned || strip.moved.some(home => home.tabId === tabId)) continue;
    const group = inOurs || tab.groupId === NO_GROUP ? null : await chrome.tabGroups.get(tab.groupId);
    await join(tab);
    strip.moved.push({ tabId, group });
    await save();
  }
}

async function join(tab: chrome.tabs.Tab): Promise<void> {
  const [group] = await chrome.tabGroups.query({ ...LOOKS, windowId: tab.windowId });
  if (!group) {
    await createGroup(tab, LOOKS);
    return;
  }
  // In a collapsed group, the tab in front would have to give way to another.
  if (group.collapsed && tab.active) await chrome.tabGroups.update(group.id, { collapsed: false });
  await chrome.tabs.group({ tabIds: idOf(tab), groupId: group.id });
}

async function putBack({ tabId, group }: Strip['moved'][number], strip: Strip): Promise<void> {
  const tab = await chrome.tabs.get(tabId).catch(() => undefined);
  // A tab that the user has taken out of the group stays where they put it.
  if (!tab || !(await agentGroups()).has(tab.groupId)) return;
  await chrome.tabs.ungroup(tabId);
  await chrome.tabs.move(tabId, { index: await homeIndex(tab, strip) });
  if (!group) return;
  const groups = await chrome.tabGroups.query({ windowId: tab.windowId });
  if (groups.some(({ id }) => id === group.id)) {
    await chrome.tabs.group({ tabIds: tabId, groupId: group.id });
    return;
  }
  // A group ends with its last tab, so it is made again, for the others that left it too.
  const id = await createGroup(tab, { title: group.title, color: group.color });
  for (const home of strip.moved) if (home.group?.id === group.id) home.group = { ...group, id };
}

/** Just after the nearest tab that was on its left and is in its own place. */
async function homeIndex(tab: chrome.tabs.Tab, { order, moved }: Strip): Promise<number> {
  const others = (await chrome.tabs.query({ windowId: tab.windowId })).filter(({ id }) => id !== tab.id);
  const before = new Set(order.slice(0, order.indexOf(idOf(tab))));
  for (const { tabId } of moved) before.delete(tabId);
  let index = others.findLastIndex(other => other.pinned || before.has(idOf(other))) + 1;
  // A tab that lands between two tabs of a group joins it.
  const { groupId = NO_GROUP } = others[index - 1] ?? {};
  const own = moved.find(({ tabId }) => tabId === tab.id)?.group?.id;
  while (groupId !== NO_GROUP && groupId !== own && others[index]?.groupId === groupId) index++;
  return index;
}

async function createGroup(tab: chrome.tabs.Tab, looks: chrome.tabGroups.UpdateProperties): Promise<number> {
  const id = await chrome.tabs.group({ tabIds: idOf(tab), createProperties: { windowId: tab.windowId } });
  await chrome.tabGroups.update(id, looks);
  return id;
}

async function agentGroups(): Promise<Set<number>> {
  return new Set((await chrome.tabGroups.query(LOOKS)).map(({ id }) => id));
}

function idOf({ id = chrome.tabs.TAB_ID_NONE }: chrome.tabs.Tab): number {
  return id;
}
