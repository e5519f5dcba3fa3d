// A browser, a site and short ways to drive the browser tools.
import { afterAll, beforeAll } from 'vitest';
import { startBrowser } from './browser.mjs';
import { Relay } from './relay.mjs';
import { Sideclaw } from './sideclaw.mjs';
import { startSite } from './site.mjs';

/** One for a whole test file. `start` can replace the way that the browser is started. */
export function useBrowserRig(start = startBrowser) {
  let pages = 0;
  const rig = {
    content: async (name, args = {}) => (await rig.client.call('tool.run', { name, arguments: args })).content,
    tool: async (name, args) => (await rig.content(name, args)).flatMap(({ text }) => text ?? []).join('\n'),
    /** Resolves to the address. `host` can be any name for loopback. */
    serve(html, host = '127.0.0.1') {
      const path = `/page-${++pages}`;
      rig.site.routes[path] = `<!doctype html><title>Test</title>${html}`;
      return `http://${host}:${rig.site.port}${path}`;
    },
    /** Loads the HTML in the current tab, and resolves to Playwright's view of it, if there is one. */
    async show(html, host) {
      // Playwright leaves a frame paused if our debugger attaches while it loads, so that happens first.
      if (rig.context && html.includes('<iframe')) await rig.show('');
      const url = rig.serve(html, host);
      await rig.tool('page_navigate', { url, tabId: rig.tabId });
      return rig.context?.pages().find(page => page.url() === url);
    },
    async open(html, args = {}) {
      return Number((await rig.tool('tabs_create', { url: rig.serve(html), ...args })).match(/^Tab (\d+)/)[1]);
    },
    on: (name, args) => rig.tool(name, { tabId: rig.tabId, ...args }),
    /** Without the first line, and with the uids' numbers left out. */
    snapshot: async args => (await rig.on('page_snapshot', args)).replace(/^.*\n/, '').replace(/\[e\d+\]/g, '[e]'),
    async uid(name) {
      const lines = (await rig.on('page_snapshot')).split('\n');
      return lines.find(line => line.startsWith('[') && line.includes(`"${name}"`)).match(/e\d+/)[0];
    },
    click: async (name, args) => rig.on('page_click', { uid: await rig.uid(name), ...args }),
    type: async (name, text, args) => rig.on('page_type', { uid: await rig.uid(name), text, ...args }),
  };
  beforeAll(async () => {
    rig.sideclaw = new Sideclaw();
    rig.site = rig.sideclaw.own(await startSite());
    rig.context = await start(rig.sideclaw);
    rig.client = await Relay.start(rig.sideclaw);
    rig.tabId = await rig.open('');
  });
  afterAll(() => rig.sideclaw.close());
  return rig;
}
