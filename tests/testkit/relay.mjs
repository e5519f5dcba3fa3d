// Speaks native messaging to a real relay, as the extension does.
import { EventEmitter, on, once } from 'node:events';

export function encodeFrame(body) {
  const bytes = Buffer.from(body);
  return Buffer.concat([Buffer.from(new Uint32Array([bytes.length]).buffer), bytes]);
}

/** Emits `message` for each frame of a stream. `received` keeps them all. */
export class Frames extends EventEmitter {
  received = [];

  constructor(stream) {
    super();
    this.setMaxListeners(0);
    let buffer = Buffer.alloc(0);
    stream.on('data', chunk => {
      buffer = Buffer.concat([buffer, chunk]);
      while (buffer.length >= 4 && buffer.length >= 4 + buffer.readUInt32LE()) {
        const end = 4 + buffer.readUInt32LE();
        const message = JSON.parse(buffer.subarray(4, end));
        buffer = buffer.subarray(end);
        this.received.push(message);
        this.emit('message', message);
      }
    });
  }

  /** Takes the first message that `pick` returns something for, whether it has come yet or not. */
  async take(pick) {
    const arrivals = on(this, 'message', { signal: AbortSignal.timeout(60_000) });
    try {
      for (;;) {
        const index = this.received.findIndex(pick);
        if (index >= 0) return pick(this.received.splice(index, 1)[0]);
        await arrivals.next();
      }
    } finally {
      arrivals.return();
    }
  }
}

export class Relay extends Frames {
  #lastId = 0;

  /** Resolves once the relay has said whether a daemon is behind it, which is in `link`. */
  static async start(sideclaw) {
    const relay = sideclaw.own(new Relay(sideclaw.spawn(['relay', 'chrome-extension://caller/'])));
    relay.link = await relay.take(message => message.link);
    return relay;
  }

  constructor(child) {
    super(child.stdout);
    this.child = child;
    this.exited = once(child, 'exit');
    child.stdin.on('error', () => {});
  }

  post(message) {
    this.child.stdin.write(encodeFrame(JSON.stringify(message)));
  }

  async call(method, params = {}) {
    const id = ++this.#lastId;
    this.post({ request: { id, method, params } });
    const outcome = await this.take(({ response }) => response?.id === id && response.outcome);
    if (outcome.error) throw new Error(`${outcome.error.cause} ${outcome.error.nextStep}`);
    return outcome.ok;
  }

  send(chat, text, params = {}) {
    return this.call('chat.send', { chat, text, page: { mentions: [] }, allowSites: [], attended: true, ...params });
  }

  chatEvent(type) {
    return this.take(({ event }) => event?.event?.type === type && event.event);
  }

  close() {
    this.child.stdin.end();
    return this.exited;
  }
}
