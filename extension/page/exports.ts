// Fetches, with the user's session, the content of sites that draw it instead of holding it as text.
import { ASK_CAPTIONS, HAS_CAPTIONS } from '../page-world/signals';
import { transcript } from './captions';

const FETCH_MS = 5000;
/** The account, as in `/u/1`, can stand before or after the kind of file. */
const GOOGLE_FILE = /^(?:\/a\/[^/]+|\/u\/\d+)?\/(document|spreadsheets)(?:\/u\/\d+)?\/d\/[\w-]{20,}/;

interface TimedText {
  events?: { tStartMs?: number; segs?: { utf8?: string }[] }[];
}

/** Empty on other sites, and a note where the content cannot be had. */
export async function exportedContent(): Promise<string> {
  if (window !== top) return '';
  const url = new URL(location.href);
  const [file, kind] = (url.hostname === 'docs.google.com' && GOOGLE_FILE.exec(url.pathname)) || [];
  const video = url.hostname === 'www.youtube.com' && url.pathname === '/watch' && url.searchParams.get('v');
  try {
    if (file) return await (kind === 'document' ? googleDocument(file, url) : googleSheet(file, url));
    return video ? await youTubeCaptions(video) : '';
  } catch (error) {
    const reason = (error as Error).name === 'TimeoutError' ? 'no answer in time' : (error as Error).message;
    return `(The ${file ? 'export' : 'captions'} could not be read: ${reason}. Only what the page shows follows.)`;
  }
}

async function googleDocument(file: string, url: URL): Promise<string> {
  const text = await download(exportAddress(file, url, 'txt', 'tab'), 'text/plain');
  return `(document, from its export)\n${text}\n(end of document)`;
}

async function googleSheet(file: string, url: URL): Promise<string> {
  const text = await download(exportAddress(file, url, 'tsv', 'gid'), 'text/tab-separated-values');
  const rows = text.split(/\r?\n/).flatMap((row, index) => {
    return row.trim() ? `${index + 1} | ${row.trimEnd().replaceAll('\t', ' | ')}` : [];
  });
  return `(current sheet, from its export: the row's number, then columns A, B, …)\n${rows.join('\n')}\n(end of sheet)`;
}

/** `part` names the open sheet or tab. The fragment is the more current, where both give it. */
function exportAddress(file: string, page: URL, format: string, part: string): URL {
  const address = new URL(`${file}/export?format=${format}`, page);
  for (const name of [part, 'authuser', 'resourcekey']) {
    const value = new URLSearchParams(page.hash.slice(1)).get(name) ?? page.searchParams.get(name);
    if (value) address.searchParams.set(name, value);
  }
  return address;
}

async function youTubeCaptions(video: string): Promise<string> {
  let offered: unknown;
  const note = (event: Event): void => {
    offered = (event as CustomEvent).detail;
  };
  addEventListener(HAS_CAPTIONS, note);
  dispatchEvent(new Event(ASK_CAPTIONS));
  removeEventListener(HAS_CAPTIONS, note);
  const address = new URL(typeof offered === 'string' ? offered : '', location.href);
  // During an advertisement, the player's tracks are another video's.
  if (address.origin !== origin || address.pathname !== '/api/timedtext' || address.searchParams.get('v') !== video) {
    throw new Error('the player has none for this video, or has not started it');
  }
  address.searchParams.set('fmt', 'json3');
  address.searchParams.set('c', 'WEB');
  const { events = [] }: TimedText = JSON.parse(await download(address, 'application/json'));
  return transcript(
    events.map(({ tStartMs = 0, segs = [] }) => ({
      seconds: tStartMs / 1000,
      text: segs.map(({ utf8 }) => utf8).join(''),
    })),
  );
}

async function download(address: URL, type: string): Promise<string> {
  const response = await fetch(address, { cache: 'no-store', signal: AbortSignal.timeout(FETCH_MS) });
  if (!response.ok) throw new Error(`status ${response.status}`);
  // A sign-in page, or YouTube's empty refusal, comes with status 200.
  if (!response.headers.get('content-type')?.startsWith(type)) throw new Error('the site sent something else');
  return response.text();
}
