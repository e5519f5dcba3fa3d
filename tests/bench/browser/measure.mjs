// Takes one server through the tool list, the form and the pages.
import { once } from 'node:events';
import { isDeepStrictEqual } from 'node:util';
import { countCovered, wordsOf } from './coverage.mjs';
import { connectMcp, TIMEOUT_MS, textOf } from './mcp-client.mjs';
import { median, round, timed, tokens } from './numbers.mjs';
import { residentMb } from './processes.mjs';
import { FIELDS } from './site.mjs';

const RUNS = 5;

async function measureToolList(mcp) {
  const tools = [];
  let cursor;
  do {
    const batch = await mcp.request('tools/list', { cursor });
    tools.push(...batch.tools.map(({ name, description, inputSchema }) => ({ name, description, inputSchema })));
    cursor = batch.nextCursor;
  } while (cursor);
  return { tools: tools.length, toolTokens: tokens(JSON.stringify(tools)) };
}

async function measureForm(actions, refPattern, { server, origin }) {
  async function loadForm(run) {
    await actions.navigate(`${origin}/form`);
    const lines = textOf(await actions.snapshot({})).split('\n');
    const refOf = (role, name) => lines.find(line => line.includes(`${role} "${name}`)).match(refPattern)[1];
    const fields = FIELDS.map(name => ({ name, ref: refOf('textbox', name), value: `${name} value ${run}` }));
    return { fields, count: refOf('button', 'Count'), send: refOf('button', 'Send') };
  }
  async function expectSubmission(fields, clicks, submit) {
    const submission = once(server, 'submission', { signal: AbortSignal.timeout(TIMEOUT_MS) });
    const [[received]] = await Promise.all([submission, submit()]);
    const expected = { ...Object.fromEntries(fields.map(({ name, value }) => [name, value])), clicks: `${clicks}` };
    if (!isDeepStrictEqual(received, expected)) throw new Error(`wrong submission: ${JSON.stringify(received)}`);
  }

  const samples = { clickMs: [], typeMs: [], screenshotMs: [], fillAndSubmitMs: [] };
  for (let run = 0; run < RUNS; run++) {
    const single = await loadForm(run);
    for (const { ref, value } of single.fields) samples.typeMs.push((await timed(() => actions.type(ref, value))).ms);
    for (let i = 0; i < RUNS; i++) samples.clickMs.push((await timed(() => actions.click(single.count))).ms);
    const shot = await timed(() => actions.screenshot());
    if (!shot.result.content.some(part => part.type === 'image' && part.data.length > 1000))
      throw new Error('no image');
    samples.screenshotMs.push(shot.ms);
    await expectSubmission(single.fields, RUNS, () => actions.click(single.send));

    const { fields, send } = await loadForm(RUNS + run);
    const whole = await timed(() => expectSubmission(fields, 0, () => actions.fillAndSubmit(fields, send)));
    samples.fillAndSubmitMs.push(whole.ms);
  }
  return { ...Object.fromEntries(Object.entries(samples).map(([key, ms]) => [key, round(median(ms))])), samples };
}

async function measurePage(actions, mode, refPattern, origin, { name, labels, words }) {
  const navigation = await timed(() => actions.navigate(`${origin}/pages/${name}`));
  const runs = [];
  for (let run = 0; run < RUNS; run++) runs.push(await timed(() => actions.snapshot(mode)));
  const snapshot = textOf(runs[0].result);
  const snapshotWords = wordsOf(snapshot);
  return {
    loadAndReadMs: round(navigation.ms + runs[0].ms),
    firstMs: runs[0].ms,
    medianMs: median(runs.map(({ ms }) => ms)),
    tokens: tokens(snapshot),
    controls: labels.length,
    controlsFound: countCovered(labels, snapshot, refPattern),
    words: words.length,
    wordsFound: words.filter(word => snapshotWords.has(word)).length,
  };
}

export async function measureServer(adapter, setting, site, pages) {
  const mcp = await connectMcp(await adapter.start(setting), setting.dir);
  const actions = adapter.actions(mcp.call);
  const memory = async () => residentMb([mcp.child.pid, ...((await adapter.detachedPids?.(setting)) ?? [])]);
  try {
    const toolList = await measureToolList(mcp);
    await actions.open?.(`${site.origin}/form`);
    const form = await measureForm(actions, adapter.refPattern, site);
    const rssAfterFormMb = await memory();
    const snapshots = [];
    for (const [mode, args] of Object.entries(adapter.snapshotModes)) {
      for (const page of pages) {
        const row = await measurePage(actions, args, adapter.refPattern, site.origin, page).catch(error => ({
          error: error.message,
        }));
        snapshots.push({ mode, page: page.name, bytes: page.html.length, ...row });
      }
    }
    return {
      version: mcp.serverInfo.version,
      ...toolList,
      form,
      rssAfterFormMb,
      rssAtEndMb: await memory(),
      snapshots,
    };
  } finally {
    await actions.close?.().catch(() => {});
    mcp.child.kill();
  }
}
