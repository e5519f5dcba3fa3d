// The open chat, the list of all chats, and which of them are busy.
import { computed, signal } from '@preact/signals';
import type { ChatSummary, Problem } from '../../protocol.gen';
import { connection, onEvent, onUp, problemOf, request } from '../../ui/host';
import { Chat } from './chat';

/** Events change the chat at once, and this tells of it once a frame. */
const frame = signal({ chat: new Chat(null) });
let frameRequested = false;

export const chats = signal<ChatSummary[]>();
export const activity = signal<{ running: string[]; awaitingApproval: string[] }>({
  running: [],
  awaitingApproval: [],
});
export const openName = computed(() => frame.value.chat.name);
export const running = computed(() => frame.value.chat.run !== null);
/** Why the user's last act in the panel failed. */
export const failure = signal<Problem>();

/** A component that calls this is drawn again whenever the chat changes. */
export function currentChat(): Chat {
  return frame.value.chat;
}

export function openChat(name: string | null): void {
  failure.value = undefined;
  frame.value = { chat: new Chat(name) };
  if (connection.peek().type === 'up') void watch();
}

export function stopRun(): void {
  const chat = openName.peek();
  if (chat && running.peek()) void attempt(request('chat.stop', { chat }));
}

/** Resolves to whether it worked, and shows the problem if not. */
export async function attempt(work: Promise<unknown>): Promise<boolean> {
  failure.value = undefined;
  try {
    await work;
    return true;
  } catch (error) {
    failure.value = problemOf(error);
    return false;
  }
}

async function watch(): Promise<void> {
  const { chat } = frame.peek();
  if (chat.name) await request('chat.watch', { chat: chat.name, after: chat.lastId }).catch(report);
}

export async function readChats(): Promise<void> {
  const name = openName.peek();
  const all = await request('chat.list', { limit: null }).catch(report);
  if (!all) return;
  chats.value = all;
  if (name && name === openName.peek() && !all.some(chat => chat.name === name)) openChat(null);
}

/** A lost connection shows by itself, and a chat that is gone is closed by `readChats`. */
function report(error: unknown): undefined {
  const problem = problemOf(error);
  if (connection.peek().type === 'up' && problem.kind !== 'notFound') failure.value = problem;
}

export function followChats(): void {
  onUp(() => void watch().then(readChats));
  onEvent(event => {
    if (event.type === 'activity') activity.value = event;
    if (event.type === 'chatsChanged') void readChats();
    if (event.type !== 'chat' || event.chat !== openName.peek()) return;
    frame.peek().chat.apply(event.event);
    if (frameRequested) return;
    frameRequested = true;
    requestAnimationFrame(() => {
      frameRequested = false;
      frame.value = { ...frame.peek() };
    });
  });
}
