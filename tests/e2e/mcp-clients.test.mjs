// MCP clients in real Chromium: several at once, bad input, Stop, and a daemon that goes away.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { startBrowser, until } from '../testkit/browser.mjs';
import { useBrowserRig } from '../testkit/browser-rig.mjs';
import { connectMcp, openTab } from '../testkit/mcp.mjs';
import { overlayOf, press } from '../testkit/overlay.mjs';
import { BINARY } from '../testkit/sideclaw.mjs';

const rig = useBrowserRig();
const connect = options => connectMcp(rig.sideclaw, options);
const status = () => rig.sideclaw.json(['status']);
const words = async page => Object.keys(await overlayOf(page));
const STOPPED = /^The user .*stop/i;

/** An address that never answers, and how often it has been asked for. */
function neverLoads(name) {
  rig.site.routes[`/${name}`] = () => {};
  return {
    url: `${rig.site.origin}/${name}`,
    asked: () => rig.site.requests.filter(r => r.path === `/${name}`).length,
  };
}

test('two clients, one of each era, work in two tabs at once', async () => {
  const work = async (name, modern) => {
    const client = await connect({ name, modern });
    const { page } = await openTab(
      rig,
      client,
      '<input id="a"><button onclick="document.title += a.value">Add</button>',
    );
    await expect.poll(() => words(page)).toContain(`${name} is using this tab`);
    return { name, client, page };
  };
  const workers = await Promise.all([work('Old', false), work('New', true)]);
  await Promise.all(
    workers.map(async ({ name, client }) => {
      for (const round of [1, 2, 3]) {
        await client.tool('page_type', { selector: '#a', text: `${name}${round}` });
        await client.tool('page_click', { selector: 'button' });
      }
    }),
  );
  expect(await Promise.all(workers.map(({ page }) => page.title()))).toEqual(['TestOld1Old2Old3', 'TestNew1New2New3']);

  await workers[0].client.close();
  await expect.poll(() => words(workers[0].page)).toEqual([]);
  expect(await words(workers[1].page)).toContain('Stop');
});

test('a call that waits holds up no other, and cancelling it ends it in the browser', async () => {
  const client = await connect();
  const { page } = await openTab(rig, client, '<p>Sign in</p>');
  const cancel = new AbortController();
  const request = { name: 'request_human', arguments: { reason: 'Please sign in.' } };
  const waiting = client.callTool(request, undefined, { signal: cancel.signal }).catch(String);
  await expect.poll(() => words(page)).toContain('Done');
  const snapshots = await Promise.all(Array.from({ length: 20 }, () => client.tool('page_snapshot')));
  expect(snapshots.filter(text => text.includes('Sign in'))).toHaveLength(20);
  cancel.abort('enough');
  expect(await waiting).toContain('enough');
  await expect.poll(() => words(page)).toEqual(['Editor is using this tab', 'Stop']);
});

test('Stop on the page fails the calls in flight, or else the next, and then the client goes on', async () => {
  const client = await connect();
  const { page } = await openTab(rig, client, '<button onclick="document.title += 1">Go</button>');
  const click = { selector: 'button' };
  await press(page, 'Stop');
  await expect.poll(() => words(page)).toEqual([]);
  expect(await client.failure('page_click', click)).toMatch(STOPPED);
  await client.tool('page_click', click);

  const waits = [1, 2].map(() => client.failure('page_wait', { for: 'text', text: 'never', timeoutMs: 50_000 }));
  await client.tool('tabs_list');
  await press(page, 'Stop');
  expect(await Promise.all(waits)).toEqual([expect.stringMatching(STOPPED), expect.stringMatching(STOPPED)]);
  await client.tool('page_click', click);
  expect(await page.title()).toBe('Test11');
});

test('a closed tab, a chrome:// page, an endless page and one that never loads each get a clear error', async () => {
  const client = await connect();
  const { tabId, page } = await openTab(rig, client, '');
  await page.goto('chrome://version');
  expect(await client.failure('page_snapshot')).toMatch(/chrome:\/\/version|browser's own/);
  expect(await client.failure('page_navigate', { url: 'chrome://settings' })).toContain('http');
  await page.close();
  expect(await client.failure('page_click', { tabId, selector: 'a' })).toMatch(new RegExp(`${tabId}.*closed`));

  await openTab(rig, client, '');
  const timeoutMs = 1000;
  expect(await client.failure('page_navigate', { url: neverLoads('silent').url, timeoutMs })).toMatch(/load/);
  rig.site.routes['/endless'] = (_, response) => {
    response.writeHead(200, { 'content-type': 'text/html' });
    const more = setInterval(() => response.write('<p>And one thing more.</p>'.repeat(20)), 20);
    response.on('close', () => clearInterval(more));
  };
  expect(await client.failure('page_navigate', { url: `${rig.site.origin}/endless`, timeoutMs })).toMatch(/load/);
  expect(await client.tool('page_snapshot', { maxBytes: 2000 })).toMatch(/And one thing more.*offset/s);
  await client.tool('tabs_close');
});

test('a snapshot of over a megabyte arrives whole', async () => {
  const client = await connect();
  const lines = Array.from({ length: 6000 }, (_, index) => `${index} "é" ${'word '.repeat(36)}end`);
  await openTab(rig, client, lines.map(line => `<p>${line}</p>`).join(''));
  const snapshot = await client.tool('page_snapshot', { mode: 'text', maxBytes: 2_000_000 });
  expect(snapshot.trimEnd().split('\n').slice(1)).toEqual(lines);
  await client.tool('tabs_close');
});

test('with two profiles a call names one, and the client then stays in it', async () => {
  const [{ profile: first }] = (await status()).browsers;
  const other = await startBrowser(rig.sideclaw);
  const { profile: second } = (await status()).browsers.find(({ profile }) => profile !== first);
  const client = await connect();
  const both = new RegExp(`${first}[^]*${second}`);
  expect(await client.tool('chromanche_list_profiles')).toMatch(both);
  expect(await client.failure('page_snapshot')).toMatch(both);
  expect(await client.failure('tabs_list', { profile: 'nobody' })).toMatch(both);
  for (const [profile, context] of [
    [second, other],
    [first, rig.context],
  ]) {
    const { page } = await openTab(rig, client, '<input>', { profile }, context);
    await client.tool('page_type', { selector: 'input', text: profile });
    expect(await page.inputValue('input')).toBe(profile);
  }
  await other.close();
  await until('the profile to leave', async () => (await status()).browsers.length === 1);
});

test('a client outlives a killed, stopped or replaced daemon, keeps its tab, and repeats nothing', async () => {
  const client = await connect();
  const { tabId: spare } = await openTab(rig, client, '', { active: false });
  await openTab(rig, client, '<p>Mine</p>', { active: false });
  const isInOwnTab = async () => expect(await client.tool('page_snapshot')).toContain('Mine');

  const slow = neverLoads('slow');
  const navigating = client.failure('page_navigate', { tabId: spare, url: slow.url });
  await until('the request', slow.asked);
  process.kill((await status()).pid, 'SIGKILL');
  expect(await navigating).toMatch(/^The Sideclaw daemon went away during this call/);
  await isInOwnTab();
  expect(slow.asked()).toBe(1);

  await rig.sideclaw.run(['stop']);
  await isInOwnTab();

  const { pid } = await status();
  const newer = path.join(rig.sideclaw.scratch, 'sideclaw');
  fs.copyFileSync(BINARY, newer);
  await once(spawn(newer, ['tool'], { env: rig.sideclaw.env, stdio: 'ignore' }), 'exit');
  await until('a newer daemon', async () => ![pid, null].includes((await status()).pid));
  await isInOwnTab();
});
