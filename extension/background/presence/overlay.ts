// Keeps the overlay on one claimed tab, from document to document.
import { OVERLAY_PORT, type OverlayMessage, type OverlayView, type Press } from '../../messages';
import type { ClaimedTab } from '../../protocol.gen';
import { Frame } from '../browser/frames';
import { within } from '../browser/time';
import { isOwnClick } from './own-clicks';

const HIDE_MS = 1000;
/** A new page gets the processor first, since an action is usually waiting for it. */
const ARRIVAL_MS = 100;

type Claim = Omit<ClaimedTab, 'tabId'>;

export class TabOverlay {
  readonly #tabId: number;
  readonly #isCaptured: () => boolean;
  readonly #onPress: (button: Press['button']) => void;
  readonly #awaitingHidden = new Map<number, () => void>();
  #claim: Claim | undefined;
  #link: { documentId: string | undefined; port: chrome.runtime.Port } | undefined;
  #serial = 0;
  #arrival: ReturnType<typeof setTimeout> | undefined;

  constructor(tabId: number, isCaptured: () => boolean, onPress: (button: Press['button']) => void) {
    this.#tabId = tabId;
    this.#isCaptured = isCaptured;
    this.#onPress = onPress;
  }

  show(claim: Claim): void {
    this.#claim = claim;
    // Only now, so that the user's own browsing never wakes the service worker.
    for (const event of arrivals()) if (!event.hasListener(this.#arrived)) event.addListener(this.#arrived);
    if (this.#link) void this.update();
    else void this.#connect();
  }

  /** Resolves when it is off the screen, to false if the tab was claimed again meanwhile. */
  async release(): Promise<boolean> {
    this.#claim = undefined;
    await this.update(true);
    if (this.#claim) return false;
    for (const event of arrivals()) event.removeListener(this.#arrived);
    this.#link?.port.disconnect();
    this.#link = undefined;
    return true;
  }

  /** If the overlay should be hidden now, resolves when it is. */
  async update(awaitDrawing = false): Promise<void> {
    if (!this.#link) return;
    const [serial, hidden] = [++this.#serial, !this.#claim || this.#isCaptured()];
    const view: OverlayView = { client: null, request: null, ...this.#claim, serial, hidden, awaitDrawing };
    this.#link.port.postMessage(view);
    if (!hidden) return;
    await within(HIDE_MS, new Promise<void>(resume => this.#awaitingHidden.set(serial, resume)));
    this.#awaitingHidden.delete(serial);
  }

  readonly #arrived = ({ tabId, frameId }: { tabId: number; frameId: number }): void => {
    if (tabId !== this.#tabId || frameId !== 0) return;
    clearTimeout(this.#arrival);
    this.#arrival = setTimeout(() => this.#claim && this.#connect(), ARRIVAL_MS);
  };

  async #connect(): Promise<void> {
    const frame = new Frame(this.#tabId);
    try {
      await frame.call('expectOverlay');
    } catch {
      // The browser's own pages take no script. The tab group still shows the claim.
      return;
    }
    const { documentId } = frame;
    if (!this.#claim || this.#link?.documentId === documentId) return;
    this.#link?.port.disconnect();
    const port = chrome.tabs.connect(this.#tabId, { name: OVERLAY_PORT, documentId });
    this.#link = { documentId, port };
    port.onDisconnect.addListener(() => {
      // Reading the error keeps a page that was left from filling the console.
      void chrome.runtime.lastError;
      if (this.#link?.port !== port) return;
      this.#link = undefined;
      for (const resume of this.#awaitingHidden.values()) resume();
    });
    port.onMessage.addListener((message: OverlayMessage) => {
      if ('hidden' in message) this.#awaitingHidden.get(message.hidden)?.();
      else if (!isOwnClick(this.#tabId, message.press)) this.#onPress(message.press.button);
    });
    await this.update();
  }
}

/** The second is another chance for a page that was busy, or behind a dialog, at the first. */
function arrivals(): (typeof chrome.webNavigation.onCompleted)[] {
  return [chrome.webNavigation.onCommitted, chrome.webNavigation.onCompleted] as ReturnType<typeof arrivals>;
}
