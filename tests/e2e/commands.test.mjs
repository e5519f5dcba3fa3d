import fs from 'node:fs';
import path from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { calling } from '../testkit/chat.mjs';
import { startFakeModel } from '../testkit/fake-model.mjs';
import { Sideclaw } from '../testkit/sideclaw.mjs';

let sideclaw;
let model;
beforeAll(async () => {
  sideclaw = new Sideclaw();
  model = sideclaw.own(await startFakeModel());
  await sideclaw.useModel(model);
});
afterAll(() => sideclaw.close());

test('ask prints the answer alone, and its progress as errors', async () => {
  model.script(calling('file_write', { path: 'a.md', content: 'x' }), { text: 'Saved.' });
  expect(await sideclaw.try(['ask', '-'], { input: 'Save it' })).toEqual({
    code: 0,
    stdout: 'Saved.\n',
    stderr: '· file_write a.md\n',
  });
});

test('ask --json prints one object, on failure too', async () => {
  model.script(calling('file_read', { path: 'none' }), { text: 'Gone.' }, { status: 400, message: 'No way' });
  expect(await sideclaw.json(['ask', '--chat', 'json', 'Read'])).toEqual({
    chat: 'json',
    text: 'Gone.',
    tools: [{ name: 'file_read', target: 'none', error: expect.stringContaining('none') }],
    usage: { inputTokens: expect.any(Number), cachedTokens: expect.any(Number), outputTokens: expect.any(Number) },
    error: null,
  });
  const { code, stdout } = await sideclaw.try(['ask', '--json', 'Fail']);
  expect([code, JSON.parse(stdout).error.cause]).toEqual([1, expect.stringContaining('No way')]);
});

test('a chat is listed, shown, exported, and deleted from the disk', async () => {
  const name = 'Trip / 旅行';
  model.script({ reasoning: 'Look.', ...calling('file_read', { path: 'plan' }) }, { text: 'Go **north**.' });
  await sideclaw.tool('file_write', { path: 'plan', content: 'north' });
  await sideclaw.run(['ask', '--chat', name, 'Where  to,\ncanary?']);

  expect((await sideclaw.json(['chat', 'list']))[0]).toMatchObject({ name, title: 'Where to, canary?' });
  const opening = '# Where to, canary?\n\n## You\n\nWhere  to,\ncanary?\n\n## Sideclaw\n\n';
  const call = '    file_read {"path":"plan"}\n\n';
  expect(await sideclaw.run(['chat', 'show', name])).toBe(`${opening}${call}Go **north**.\n\n`);
  const exported = `${opening}> Look.\n\n${call}    north\n\nGo **north**.\n\n`;
  expect(await sideclaw.run(['chat', 'export', name])).toBe(exported);
  expect(await sideclaw.run(['chat', 'export'])).toContain(exported);

  await sideclaw.run(['chat', 'delete', name]);
  expect(await sideclaw.run(['chat', 'list'])).not.toContain(name);
  await sideclaw.run(['stop']);
  const files = fs.readdirSync(sideclaw.home, { recursive: true }).map(file => path.join(sideclaw.home, file));
  expect(files.filter(file => fs.statSync(file).isFile() && fs.readFileSync(file).includes('canary'))).toEqual([]);
});

test('tool lists every tool', async () => {
  const names = (await sideclaw.json(['tool'])).map(({ name }) => name);
  expect(names).toEqual(expect.arrayContaining(['page_snapshot', 'tabs_create', 'web_fetch', 'file_delete']));
});

test.each([
  [['ask', ' '], 'The message is empty.'],
  [['ask', '--chat', '', 'hi'], "A chat's name must be one line"],
  [['ask', '--allow-site', 'two words', 'hi'], '"two words" is not a website.'],
  [['ask', '--mode', 'fast', 'hi'], 'expected one of `plan`, `ask`, `auto`'],
  [['ask', '-'], 'over the limit of 10 MiB', 'x'.repeat(10 * 1024 * 1024 + 1)],
  [['chat', 'show', 'nothing'], 'There is no chat named "nothing".'],
  [['chat', 'delete', 'nothing'], 'There is no chat named "nothing".'],
  [['tool', 'fly'], 'There is no tool named fly.'],
  [['tool', 'file_read', '{path: a}'], 'not valid JSON'],
])('%j fails with its cause', async (args, cause, input = '') => {
  const { code, stdout, stderr } = await sideclaw.try(args, { input });
  expect([code > 0, stdout, stderr]).toEqual([true, '', expect.stringContaining(cause)]);
});
