// The newest console messages of one tab: the page's own, its uncaught errors, and the browser's.
import type { Captured, ConsoleMessage } from '../../protocol.gen';
import { type CallFrame, describeAll, describeThrown, type RemoteValue, type Thrown } from './remote-value';
import type { Targets } from './targets';

const MAX_MESSAGES = 1000;
const MAX_CHARACTERS = 4000;
const LEVELS: Record<string, string> = { warning: 'warn', verbose: 'debug', assert: 'error' };

interface Call {
  type: string;
  args: RemoteValue[];
  timestamp: number;
  executionContextId: number;
  stackTrace?: { callFrames: CallFrame[] };
}

interface BrowserEntry extends Partial<CallFrame> {
  source: string;
  level: string;
  text: string;
  timestamp: number;
}

export class ConsoleLog implements Captured<ConsoleMessage> {
  readonly began = Date.now();
  dropped = 0;
  readonly entries: ConsoleMessage[] = [];
  readonly #targets: Targets;

  constructor(targets: Targets) {
    this.#targets = targets;
  }

  hear(method: string, params: unknown, sessionId: string | undefined): void {
    const originOf = (id: number | undefined): string =>
      this.#targets.contexts.find(context => context.id === id && context.sessionId === sessionId)?.origin ?? '';
    if (method === 'Runtime.consoleAPICalled') {
      const { type, args, timestamp, executionContextId, stackTrace } = params as Call;
      this.#add(timestamp, originOf(executionContextId), type, describeAll(args), stackTrace?.callFrames[0]);
    } else if (method === 'Runtime.exceptionThrown') {
      const { timestamp, exceptionDetails: thrown } = params as { timestamp: number; exceptionDetails: Thrown };
      this.#add(timestamp, originOf(thrown.executionContextId), 'error', `Uncaught ${describeThrown(thrown)}`, thrown);
    } else if (method === 'Log.entryAdded') {
      const { entry } = params as { entry: BrowserEntry };
      // A worker's messages come from the worker itself as well.
      if (entry.source !== 'worker') this.#add(entry.timestamp, entry.url ?? '', entry.level, entry.text, entry);
    }
  }

  #add(
    time: number,
    page: string,
    level: string,
    text: string,
    { url = '', lineNumber }: Partial<CallFrame> = {},
  ): void {
    if (page.startsWith('chrome-extension:') || level === 'endGroup') return;
    this.entries.push({
      time: Math.floor(time),
      page: page.slice(0, MAX_CHARACTERS),
      level: LEVELS[level] ?? level,
      text: text.length > MAX_CHARACTERS ? `${text.slice(0, MAX_CHARACTERS)}…` : text,
      url: url.slice(0, MAX_CHARACTERS),
      line: lineNumber === undefined || lineNumber < 0 ? null : lineNumber + 1,
    });
    if (this.entries.length > MAX_MESSAGES && this.entries.shift()) this.dropped++;
  }
}
