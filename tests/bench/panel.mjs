// Measures the real side panel: its script, how soon it is usable, and its longest task.
import fs from 'node:fs';
import path from 'node:path';
import { setTimeout as pause } from 'node:timers/promises';
import { gzipSync } from 'node:zlib';
import { startBrowser } from '../testkit/browser.mjs';
import { openPanel } from '../testkit/panel.mjs';
import { EXTENSION, Sideclaw } from '../testkit/sideclaw.mjs';
import { startSite } from '../testkit/site.mjs';

const SECTION = `## A heading\n\nSome **bold** words, \`code\` and [a link](https://example.test), in a paragraph of usual length.

| Name | Price |\n|---|--:|\n| One | 1 |\n| Two | 2 |\n\n- first\n- second

\`\`\`js\nconst total = items.reduce((sum, item) => sum + item.price, 0);\n\`\`\`\n\n`;

let reply = { text: 'A short answer with **one** bold word.', piece: 1000, pauseMs: 0 };
const sideclaw = new Sideclaw();
try {
  const service = sideclaw.own(await startSite({ '/v1/chat/completions': stream }));
  const model = { api: 'openai-chat', baseUrl: `${service.origin}/v1`, model: 'paced', key: 'none' };
  await sideclaw.useModel(model, '--context', '100000000');
  const context = await startBrowser(sideclaw);
  let panel = await openPanel(context);

  const html = fs.readFileSync(path.join(EXTENSION, 'panel/index.html'), 'utf8');
  const sizes = html
    .match(/assets\/[^"]+\.js/g)
    .map(file => gzipSync(fs.readFileSync(path.join(EXTENSION, file))).length);
  console.log(`script before first paint: ${(sizes.reduce((sum, size) => sum + size) / 1000).toFixed(1)} kB gzipped`);

  for (let turn = 0; turn < 1000; turn++) {
    await sideclaw.run(['ask', '--chat', 'long', `Question ${turn}`]);
    service.requests.length = 0;
  }
  await panel.getByRole('button', { name: 'History' }).click();
  await panel.getByRole('listitem').getByRole('button').first().click();
  const paints = [];
  for (let round = 0; round < 5; round++) {
    await panel.getByText('Question 999').waitFor();
    await panel.close();
    panel = await openPanel(context);
    const paint = await panel.waitForFunction(
      () => performance.getEntriesByName('first-contentful-paint')[0]?.startTime,
    );
    paints.push(Math.round(await paint.jsonValue()));
  }
  console.log(`text box painted after: ${paints.join(', ')} ms`);

  await measure(panel, 'a 12 kB reply into 2,000 messages', 'Go on', {
    text: SECTION.repeat(48),
    piece: 20,
    pauseMs: 5,
  });
  const huge = { text: SECTION.repeat(20_000), piece: 5000, pauseMs: 1 };
  await measure(panel, 'a 5 MB message and a 5 MB reply', 'word '.repeat(1e6), huge);
} finally {
  await sideclaw.close();
}

async function stream(_, response) {
  const { text, piece, pauseMs } = reply;
  const write = choice => response.write(`data: ${JSON.stringify({ choices: [{ index: 0, ...choice }] })}\n\n`);
  response.writeHead(200, { 'content-type': 'text/event-stream' });
  for (let start = 0; start < text.length; start += piece) {
    write({ delta: { content: text.slice(start, start + piece) } });
    if (pauseMs) await pause(pauseMs);
  }
  write({ delta: {}, finish_reason: 'stop' });
  response.end('data: [DONE]\n\n');
}

/** Reports the main thread's tasks by the clock, and by processor time, which a busy machine does not inflate. */
async function measure(panel, name, message, nextReply) {
  reply = nextReply;
  await panel.getByRole('textbox').fill(message);
  await panel.getByRole('button', { name: /^Model: / }).waitFor();
  const devtools = await panel.context().newCDPSession(panel);
  const events = [];
  devtools.on('Tracing.dataCollected', ({ value }) =>
    events.push(...value.filter(event => /RunTask|thread_name/.test(event.name))),
  );
  await devtools.send('Tracing.start', {
    traceConfig: { includedCategories: ['disabled-by-default-devtools.timeline'] },
  });
  await panel.keyboard.press('Enter');
  await panel.waitForFunction(() => document.querySelector('.stop'), null, { polling: 50 });
  await panel.waitForFunction(() => !document.querySelector('.stop'), null, { polling: 200, timeout: 300_000 });
  await pause(2000);
  await Promise.all([
    new Promise(resolve => devtools.once('Tracing.tracingComplete', resolve)),
    devtools.send('Tracing.end'),
  ]);

  const threads = events.filter(event => event.args?.name === 'CrRendererMain').map(({ pid, tid }) => `${pid} ${tid}`);
  const tasks = events.filter(({ pid, tid, dur }) => dur && threads.includes(`${pid} ${tid}`));
  const longest = field => Math.round(tasks.reduce((most, task) => Math.max(most, task[field] ?? 0), 0) / 1000);
  console.log(
    `${name}: longest of ${tasks.length} tasks ${longest('dur')} ms (${longest('tdur')} ms of processor time)`,
  );
}
