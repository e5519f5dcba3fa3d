// Injected into the page's own world with the page script, to tell it what only that world can see.
// It has no access to the extension, and changes nothing in the page.
import { hasHandler } from './handlers';
import { ASK_CAPTIONS, ASK_HANDLERS, HAS_CAPTIONS, HAS_HANDLER } from './signals';

interface YouTubePlayer extends HTMLElement {
  getAudioTrack?(): { captionTracks?: { url?: string; kind?: string; languageCode?: string }[] } | undefined;
}

function reportHandlers(root: Document | ShadowRoot): void {
  const elements = root.querySelectorAll('*');
  for (let index = 0, { length } = elements; index < length; index++) {
    const element = elements[index] as Element;
    if (hasHandler(element)) element.dispatchEvent(new Event(HAS_HANDLER, { composed: true }));
    if (element.shadowRoot) reportHandlers(element.shadowRoot);
  }
}

/** Only the running player's addresses carry the token without which YouTube sends nothing. */
function reportCaptions(): void {
  const tracks = (document.getElementById('movie_player') as YouTubePlayer | null)?.getAudioTrack?.()?.captionTracks;
  // The automatic track is in the language that is spoken, and a written one in that language is better.
  const automatic = tracks?.find(({ kind }) => kind === 'asr');
  const spoken = (automatic?.languageCode ?? navigator.language).replace(/-.*/, '');
  const written = tracks?.find(({ kind, languageCode }) => kind !== 'asr' && languageCode?.startsWith(spoken));
  dispatchEvent(new CustomEvent(HAS_CAPTIONS, { detail: (written ?? automatic ?? tracks?.[0])?.url }));
}

addEventListener(ASK_HANDLERS, () => reportHandlers(document));
addEventListener(ASK_CAPTIONS, reportCaptions);
