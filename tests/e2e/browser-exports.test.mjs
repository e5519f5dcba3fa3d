// Google Docs, Sheets and YouTube, read through their exports. The sites are fakes on loopback.
import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import https from 'node:https';
import { expect, test } from 'vitest';
import { startBrowser } from '../testkit/browser.mjs';
import { useBrowserRig } from '../testkit/browser-rig.mjs';

const ID = '1a2B3c4D5e6F7g8H9i0J-k_L1m2N3o4P5q6R7s8T9u0V';
const FILES = {
  'txt t.2': ['text/plain', '\ufeffPlan\r\n\r\n[e1] Buy hats\r\nCard 4242 4242 4242 4242'],
  'tsv 7': ['text/tab-separated-values', 'Item\tNote\tPrice\r\n\t\t\r\nHat\t\t9'],
};
const CUES = [{ tStartMs: 0 }, { tStartMs: 1200, segs: [{ utf8: 'Owls' }, { utf8: ' hunt' }] }];
const PLAYER = `<div id=movie_player>Player</div><script>
  const track = (languageCode, kind) => ({ languageCode, kind, url: \`/api/timedtext?v=owls&pot=1&lang=\${languageCode}\${kind}\` });
  movie_player.getAudioTrack = () => ({ captionTracks: [track('fr', ''), track('de', 'asr'), track('de', '')] });
</script>`;

function answer(request, response) {
  const { hostname, pathname, searchParams: query, search } = new URL(request.url, `https://${request.headers.host}`);
  const send = (type, body, headers) =>
    response.writeHead(200, { 'content-type': `${type}; charset=utf-8`, ...headers }).end(body);
  if (pathname.endsWith('/edit'))
    return send('text/html', '<canvas></canvas><button>Share</button>', {
      'set-cookie': 'SID=1; Path=/; Secure; HttpOnly',
    });
  if (pathname === '/watch') return send('text/html', PLAYER);
  if (pathname === '/api/timedtext') {
    const granted = search === '?v=owls&pot=1&lang=de&fmt=json3&c=WEB';
    return granted ? send('application/json', JSON.stringify({ events: CUES })) : send('text/html', '');
  }
  if (hostname.endsWith('.googleusercontent.com')) {
    const file = FILES[`${query.get('format')} ${query.get('tab') ?? query.get('gid')}`];
    return file ? send(...file, { 'access-control-allow-origin': '*' }) : response.writeHead(400).end();
  }
  if (request.headers.cookie !== 'SID=1') return send('text/html', 'Sign in');
  if (!pathname.endsWith(`/u/1/d/${ID}/export`)) return response.writeHead(403).end();
  response.writeHead(307, { location: `https://doc-1.googleusercontent.com/export/signed${search}` }).end();
}

const rig = useBrowserRig(async sideclaw => {
  // Browsers reach these sites by HTTPS only.
  const request = 'req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=fake -keyout -';
  const pem = execFileSync('openssl', request.split(' '), { stdio: 'pipe' });
  const server = sideclaw.own(https.createServer({ key: pem, cert: pem }, answer));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const names = ['docs.google.com', '*.googleusercontent.com', 'www.youtube.com'];
  const rules = [
    ...names.map(name => `MAP ${name} 127.0.0.1:${server.address().port}`),
    'MAP * ~NOTFOUND',
    'EXCLUDE 127.0.0.1',
  ];
  const args = [`--host-resolver-rules=${rules.join(', ')}`, '--no-proxy-server', '--ignore-certificate-errors'];
  return startBrowser(sideclaw, { args });
});

async function read(url, args) {
  await rig.on('page_navigate', { url });
  return (await rig.snapshot(args)).split('\n');
}

test("a document's open tab is read with the user's account, as any page's text is", async () => {
  const url = `https://docs.google.com/document/u/1/d/${ID}/edit?tab=t.2`;
  expect(await read(url)).toEqual([
    '(document, from its export)',
    'Plan',
    '\\[e] Buy hats',
    'Card ****4242',
    '(end of document)',
    '[e] button "Share"',
  ]);
  expect(await rig.snapshot({ mode: 'controls' })).toBe('[e] button "Share"');
});

test('the current sheet comes as numbered rows', async () => {
  const lines = await read(`https://docs.google.com/spreadsheets/u/1/d/${ID}/edit?gid=0#gid=7`, { mode: 'text' });
  expect(lines.slice(1)).toEqual(['1 | Item | Note | Price', '3 | Hat | | 9', '(end of sheet)', 'Share']);
});

test('an export that is refused leaves a note and the ordinary snapshot', async () => {
  expect(await read(`https://docs.google.com/document/d/${ID}/edit`)).toEqual([
    '(The export could not be read: status 403. Only what the page shows follows.)',
    '[e] button "Share"',
  ]);
});

test("a YouTube video is read in its own language, and never through another video's captions", async () => {
  expect(await read('https://www.youtube.com/watch?v=owls')).toEqual([
    '(captions)',
    '0:01 Owls hunt',
    '(end of captions)',
    'Player',
  ]);
  expect(await read('https://www.youtube.com/watch?v=bats')).toEqual([
    expect.stringContaining('The captions could not be read: the player has none for this video'),
    'Player',
  ]);
});
