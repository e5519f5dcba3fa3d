// The message being written. It is cleared only once the host has it on disk.
import { batch, computed, signal } from '@preact/signals';
import type { Tab } from '../../protocol.gen';
import { request } from '../../ui/host';
import { attempt, openChat, openName } from './chats';
import { pageTab, removeSelection, selection } from './page';

export const text = signal('');
/** Pastes too long for a text box. They follow the typed text. */
export const pastes = signal<string[]>([]);
export const mentions = signal<Tab[]>([]);
export const hasDraft = computed(() => text.value.trim() !== '' || pastes.value.length > 0);
/** Counts the messages sent from this panel. */
export const sentCount = signal(0);

let sending = false;

export async function sendDraft(): Promise<void> {
  if (!hasDraft.value) return;
  const sent = { text: text.value, pastes: pastes.value, mentions: mentions.value };
  if (!(await send([sent.text.trim(), ...sent.pastes].filter(Boolean).join('\n\n'), sent.mentions))) return;
  // The user may have typed on while the message was on its way.
  batch(() => {
    if (text.value.startsWith(sent.text)) text.value = text.value.slice(sent.text.length);
    pastes.value = pastes.value.slice(sent.pastes.length);
    mentions.value = mentions.value.filter(tab => !sent.mentions.includes(tab));
  });
}

/** Resolves to whether the host took the message. */
export async function send(message: string, mentioned: Tab[] = []): Promise<boolean> {
  if (sending) return false;
  sending = true;
  const sent = await attempt(deliver(message, mentioned));
  sending = false;
  return sent;
}

async function deliver(message: string, mentioned: Tab[]): Promise<void> {
  const before = openName.value;
  const page = { tab: pageTab.value ?? null, selection: selection.value || null, mentions: mentioned };
  const { chat } = await request('chat.send', {
    chat: before,
    text: message,
    mode: null,
    page,
    allowSites: [],
    attended: true,
  });
  removeSelection();
  sentCount.value++;
  if (before === null && openName.value === null) openChat(chat);
}
