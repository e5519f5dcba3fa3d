// How to start each server, and its spelling of each action.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { registerHost, until } from '../../testkit/browser.mjs';
import { BINARY, EXTENSION, Sideclaw } from '../../testkit/sideclaw.mjs';
import { familyOf } from './processes.mjs';

const installed = file => path.join(import.meta.dirname, '../node_modules', file);

const playwright = (...flags) => ({
  start: ({ cdp }) => ({ command: installed('.bin/playwright-mcp'), args: ['--cdp-endpoint', cdp, ...flags] }),
  refPattern: /\[ref=(\w+)\]/,
  snapshotModes: { default: {} },
  actions: call => ({
    navigate: url => call('browser_navigate', { url }),
    snapshot: mode => call('browser_snapshot', mode),
    click: target => call('browser_click', { target }),
    type: (target, text) => call('browser_type', { target, text }),
    screenshot: () => call('browser_take_screenshot', { scale: 'css' }),
    async fillAndSubmit(fields, submit) {
      await call('browser_fill_form', {
        fields: fields.map(({ ref, name, value }) => ({ target: ref, name, value, type: 'textbox' })),
      });
      await call('browser_click', { target: submit });
    },
  }),
});

const chromeDevtools = {
  start: ({ cdp }) => ({
    command: installed('.bin/chrome-devtools-mcp'),
    args: ['--browserUrl', cdp, '--no-usage-statistics', '--no-performance-crux'],
    env: { CHROME_DEVTOOLS_MCP_NO_UPDATE_CHECKS: '1', CHROME_DEVTOOLS_MCP_NO_USAGE_STATISTICS: '1' },
  }),
  refPattern: /\buid=(\w+)/,
  snapshotModes: { default: {} },
  actions: (call, pageId = 1) => ({
    navigate: url => call('navigate_page', { pageId, url }),
    snapshot: mode => call('take_snapshot', { pageId, ...mode }),
    click: uid => call('click', { pageId, uid }),
    type: (uid, value) => call('fill', { pageId, uid, value }),
    screenshot: () => call('take_screenshot', { pageId }),
    async fillAndSubmit(fields, submit) {
      await call('fill_form', { pageId, elements: fields.map(({ ref, value }) => ({ uid: ref, value })) });
      await call('click', { pageId, uid: submit });
    },
  }),
};

const agentBrowser = ({ batch }) => ({
  start({ cdp, dir }) {
    // The native binary, not its Node launcher, as after a global install.
    const command = installed(`agent-browser/bin/agent-browser-${process.platform}-${process.arch}`);
    fs.chmodSync(command, 0o755);
    const env = {
      AGENT_BROWSER_CDP: cdp,
      AGENT_BROWSER_NO_VERSION_CHECK: '1',
      AGENT_BROWSER_IDLE_TIMEOUT_MS: '60000',
      AGENT_BROWSER_SOCKET_DIR: dir,
      AGENT_BROWSER_SCREENSHOT_DIR: dir,
    };
    return { command, args: ['mcp', '--tools', batch ? 'core,debug' : 'core'], env };
  },
  detachedPids: ({ dir }) => [Number(fs.readFileSync(path.join(dir, 'default.pid'), 'utf8'))],
  refPattern: /\bref=(e\d+)/,
  // Its default (controls only) is also its smallest; `withText` is the like of the other servers' defaults.
  snapshotModes: { default: {}, withText: { interactive: false, compact: true } },
  actions: call => ({
    navigate: url => call('agent_browser_open', { url }),
    snapshot: mode => call('agent_browser_snapshot', mode),
    click: ref => call('agent_browser_click', { selector: `@${ref}` }),
    type: (ref, text) => call('agent_browser_fill', { selector: `@${ref}`, text }),
    screenshot: () => call('agent_browser_screenshot', {}),
    close: () => call('agent_browser_close', {}),
    async fillAndSubmit(fields, submit) {
      const commands = [...fields.map(({ ref, value }) => ['fill', `@${ref}`, value]), ['click', `@${submit}`]];
      if (batch) return call('agent_browser_batch', { commands });
      for (const { ref, value } of fields) await this.type(ref, value);
      await this.click(submit);
    },
  }),
});

const sideclaw = {
  /** Returns what `start` and `detachedPids` are given besides the browser's address. */
  prepare(profile) {
    const own = new Sideclaw();
    registerHost(profile);
    return { own, env: own.env, flags: [`--load-extension=${EXTENSION}`], close: () => own.close() };
  },
  async start({ own }) {
    await until('the browser to connect', async () => (await own.json(['status'])).browsers.length);
    return { command: BINARY, args: ['mcp'], env: own.env };
  },
  // The relay is the browser's child, and the daemon is nobody's.
  async detachedPids({ own, browserPid }) {
    const relays = familyOf([browserPid]).filter(({ name }) => path.basename(BINARY).startsWith(name));
    assert(relays.length, 'no relay was found');
    return [(await own.json(['status'])).pid, ...relays.map(({ pid }) => pid)];
  },
  refPattern: /\[(e\d+)\]/,
  // Cutting a page short is no saving, so the size cap is lifted.
  snapshotModes: { default: { maxBytes: 1_000_000_000 } },
  actions: call => ({
    open: url => call('tabs_create', { url }),
    navigate: url => call('page_navigate', { url }),
    snapshot: mode => call('page_snapshot', mode),
    click: uid => call('page_click', { uid }),
    type: (uid, text) => call('page_type', { uid, text }),
    screenshot: () => call('page_screenshot', {}),
    fillAndSubmit: (fields, submit) =>
      call('page_batch', {
        steps: [
          { tool: 'page_fill_form', args: { fields: fields.map(({ ref, value }) => ({ uid: ref, value })) } },
          { tool: 'page_click', args: { uid: submit } },
        ],
      }),
  }),
};

export const ADAPTERS = {
  playwright: playwright(),
  'playwright-tuned': playwright('--snapshot-mode', 'none', '--timeout-settle', '0', '--codegen', 'none'),
  'chrome-devtools': chromeDevtools,
  'agent-browser': agentBrowser({ batch: false }),
  'agent-browser-batch': agentBrowser({ batch: true }),
  sideclaw,
};
