// The message being written. It is cleared only once the host has it on disk.
import { batch, computed, signal } from '@preact/signals';
import type { PageContext, Tab } from '../../protocol.gen';
import { request } from '../../ui/host';
import { attempt, currentChat, openChat, openName } from './chats';
import { pageTab, removeSelection, selection } from './page';

export const text = signal('');
/** Pastes too long for a text box. They follow the typed text. */
export const pastes = signal<string[]>([]);
export const mentions = signal<Tab[]>([]);
export const hasDraft = computed(() => text.value.trim() !== '' || pastes.value.length > 0);
/** Counts the messages sent from this panel. */
export const sentCount = signal(0);

let sending = false;
/** Sent again under its id, a message whose acknowledgement was lost is not taken twice. */
let unacknowledged: { id: string; text: string; pasted: string } | undefined;

export async function sendDraft(): Promise<void> {
  if (!hasDraft.value) return;
  const sent = { text: text.value, pastes: pastes.value, mentions: mentions.value };
  if (!(await send(sent.text.trim(), sent.pastes.join('\n\n'), pageNow(sent.mentions)))) return;
  // The user may have typed on while the message was on its way.
  batch(() => {
    if (text.value.startsWith(sent.text)) text.value = text.value.slice(sent.text.length);
    pastes.value = pastes.value.slice(sent.pastes.length);
    mentions.value = mentions.value.filter(tab => !sent.mentions.includes(tab));
  });
}

/** Takes up the chat's last request on the tab that it was made on, whichever is in front now. */
export function resume(message: string): Promise<boolean> {
  const last = currentChat().rows.findLast(row => row.type === 'user');
  return send(message, '', { tab: last?.page.tab ?? null, selection: null, mentions: [] });
}

/** Resolves to whether the host took the message. */
export async function send(message: string, pasted = '', page: PageContext = pageNow([])): Promise<boolean> {
  if (sending) return false;
  sending = true;
  const sent = await attempt(deliver(message, pasted, page));
  sending = false;
  return sent;
}

function pageNow(mentioned: Tab[]): PageContext {
  return { tab: pageTab.value ?? null, selection: selection.value || null, mentions: mentioned };
}

async function deliver(text: string, pasted: string, page: PageContext): Promise<void> {
  const before = openName.value;
  if (unacknowledged?.text !== text || unacknowledged.pasted !== pasted) {
    unacknowledged = { id: crypto.randomUUID().slice(-12), text, pasted };
  }
  const terms = { mode: null, allowSites: [], attended: true };
  const { chat } = await request('chat.send', { ...unacknowledged, ...terms, chat: before, page });
  unacknowledged = undefined;
  removeSelection();
  sentCount.value++;
  if (before === null && openName.value === null) openChat(chat);
}
