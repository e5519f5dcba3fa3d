// Has event listeners noted in pages of the sites that the agent is working on, and in no others.

const KEEP_MS = 10 * 60_000;
const PREFIX = 'listeners ';

const watched = new Map<string, { ready: Promise<void>; expiry?: ReturnType<typeof setTimeout> }>();

/** A service worker that was killed leaves its scripts registered. */
const leftoversRemoved = chrome.scripting.getRegisteredContentScripts().then(async scripts => {
  const ids = scripts.map(({ id }) => id).filter(id => id.startsWith(PREFIX));
  if (ids.length) await chrome.scripting.unregisterContentScripts({ ids });
});

/** Takes effect for the pages of this address's host that load from now on. Never rejects. */
export async function watchListeners(url: string): Promise<void> {
  if (!/^https?:/.test(url)) return;
  const { hostname } = new URL(url);
  const id = PREFIX + hostname;
  const site = watched.get(id) ?? { ready: register(id, hostname) };
  watched.set(id, site);
  clearTimeout(site.expiry);
  site.expiry = setTimeout(() => {
    watched.delete(id);
    chrome.scripting.unregisterContentScripts({ ids: [id] }).catch(() => {});
  }, KEEP_MS);
  await site.ready;
}

async function register(id: string, hostname: string): Promise<void> {
  const script = { id, matches: [`*://${hostname}/*`], js: ['listener-watch.js'], persistAcrossSessions: false };
  await leftoversRemoved
    .then(() =>
      chrome.scripting.registerContentScripts([{ ...script, world: 'MAIN', runAt: 'document_start', allFrames: true }]),
    )
    // The page is read all the same, with fewer of its scripted controls.
    .catch(() => {});
}
