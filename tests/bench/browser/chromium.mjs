// A fresh headless Chromium, with the same flags and window for every server.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import readline from 'node:readline';
import { setTimeout as pause } from 'node:timers/promises';
import { CHROMIUM } from '../../testkit/browser.mjs';

/** Chromium is busy with its own start for a while, which only a server that starts quickly would pay for. */
const SETTLE_MS = 3000;
const BROWSER_FLAGS = [
  '--headless',
  '--disable-gpu',
  '--disable-quic',
  '--no-first-run',
  '--disable-background-networking',
  '--disable-component-update',
  '--disable-sync',
  '--window-size=1280,800',
  '--remote-debugging-port=0',
  '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1',
  ...(process.getuid?.() === 0 ? ['--no-sandbox'] : []),
];

export async function withBrowser(profile, { flags = [], env }, use) {
  const args = [...BROWSER_FLAGS, ...flags, `--user-data-dir=${profile}`, 'about:blank'];
  const child = spawn(CHROMIUM, args, { env, stdio: ['ignore', 'ignore', 'pipe'] });
  const exited = once(child, 'exit');
  try {
    const cdp = await new Promise((resolve, reject) => {
      exited.then(() => reject(new Error('the browser exited at start')), reject);
      readline.createInterface({ input: child.stderr }).on('line', line => {
        const address = line.match(/DevTools listening on ws:\/\/([^/]+)/)?.[1];
        if (address) resolve(`http://${address}`);
      });
    });
    await pause(SETTLE_MS);
    return await use({ cdp, browserPid: child.pid });
  } finally {
    child.kill();
    await exited;
  }
}
