// One suite for every adapter: the real binary against the strict fake.
import fs from 'node:fs';
import path from 'node:path';
import { afterAll, beforeAll, beforeEach, describe, expect, test } from 'vitest';
import { USAGE } from '../testkit/fake-model/wire.mjs';
import { APIS, startFakeModel } from '../testkit/fake-model.mjs';
import { Sideclaw } from '../testkit/sideclaw.mjs';
import { startSite } from '../testkit/site.mjs';

const AT_ONCE = { 'retry-after-ms': '0' };
const write = (path, content) => ({ name: 'file_write', args: { path, content } });
const read = path => ({ name: 'file_read', args: { path } });

describe.each(APIS)('%s', api => {
  let sideclaw;
  let model;
  const ask = (text, chat) => sideclaw.run(['ask', ...(chat ? ['--chat', chat] : []), text]);
  const stored = name => fs.readFileSync(path.join(sideclaw.workspace, name), 'utf8');

  async function replies(chat) {
    const { entries } = await sideclaw.json(['chat', 'show', chat]);
    return entries.map(entry => entry.body).filter(body => body.type === 'assistant');
  }

  async function failure() {
    const { code, stderr } = await sideclaw.try(['ask', 'Hello']);
    expect(code).not.toBe(0);
    return stderr;
  }

  beforeAll(async () => {
    sideclaw = new Sideclaw();
    model = sideclaw.own(await startFakeModel({ api }));
  });
  beforeEach(async () => {
    model.reset();
    await sideclaw.useModel(model);
  });
  afterAll(() => sideclaw.close());

  test('streams text before the reply ends, and keeps reasoning and usage', async () => {
    const text = 'Grüße 🦀 "quoted"\n\ndata: [DONE]';
    let release;
    const hold = new Promise(resolve => (release = resolve));
    model.script({ reasoning: 'A greeting will do.', text, hold });
    const child = sideclaw.spawn(['ask', '--chat', 'stream', 'Hello']);
    let output = '';
    child.stdout.setEncoding('utf8').on('data', part => (output += part));
    await expect.poll(() => output).toBe(text);
    release();
    await expect.poll(() => child.exitCode).toBe(0);
    expect(await replies('stream')).toMatchObject([
      {
        blocks: [
          { type: 'reasoning', text: 'A greeting will do.' },
          { type: 'text', text },
        ],
        finish: 'complete',
        usage: { inputTokens: USAGE.input, cachedTokens: USAGE.cached, outputTokens: USAGE.output },
      },
    ]);
  });

  test('runs parallel calls, returns reasoning intact across a restart, and reuses its connection', async () => {
    const writes = [write('a.txt', 'first'), write('b.txt', 'second')];
    model.script(
      { reasoning: 'Two files.', text: '\n\n', calls: writes },
      { reasoning: '', calls: [read('b.txt'), read('missing.txt')] },
      { reasoning: 'Done.', text: 'Written.' },
      { text: 'Still here.' },
    );
    expect(await ask('Write two files', 'calls')).toContain('Written.');
    expect([stored('a.txt'), stored('b.txt')]).toEqual(['first', 'second']);
    expect(model.requests[2].messages.slice(1)).toEqual([
      { role: 'assistant', text: '', calls: writes },
      { role: 'tool', text: expect.stringContaining('a.txt') },
      { role: 'tool', text: expect.stringContaining('b.txt') },
      { role: 'assistant', text: '', calls: [read('b.txt'), read('missing.txt')] },
      { role: 'tool', text: expect.stringContaining('second') },
      { role: 'tool', text: expect.stringContaining('missing.txt'), isError: true },
    ]);
    expect(new Set(model.requests.map(request => request.connection)).size).toBe(1);

    await sideclaw.run(['stop']);
    expect(await ask('And now?', 'calls')).toBe('Still here.\n');
    expect(JSON.stringify(model.requests[3].body)).toContain('Two files.');
    expect(model.rejections).toEqual([]);
  });

  test('malformed calls do not run, and do not spoil later requests', async () => {
    const broken = ['{"path": "x.txt", "content": "cut', '["x.txt"]', '{"path": "x.txt", "content": "\\ud83e"}'];
    const calls = [...broken.map(args => ({ name: 'file_write', args })), { name: 'functions.file write' }];
    model.script({ calls }, { text: 'Sorry.' });
    expect(await ask('Write')).toBe('Sorry.\n');
    expect(model.requests[1].messages.slice(2).map(message => message.isError)).toEqual([true, true, true, true]);
    expect(fs.existsSync(path.join(sideclaw.workspace, 'x.txt'))).toBe(false);
  });

  test('records a reply that was cut off or refused as such', async () => {
    model.script({ text: 'Long', finish: 'length' }, { text: 'No', finish: 'refusal' });
    await sideclaw.try(['ask', '--chat', 'endings', 'One']);
    await sideclaw.try(['ask', '--chat', 'endings', 'Two']);
    expect((await replies('endings')).map(reply => reply.finish)).toEqual(['length', 'refusal']);
  });

  test('Stop ends the request, and the chat goes on', async () => {
    model.script({ reasoning: 'Hm.', text: 'Half', hold: new Promise(() => {}) }, { text: 'Again.' });
    const child = sideclaw.spawn(['ask', '--chat', 'stopped', 'Hello']);
    await new Promise(resolve => child.stdout.once('data', resolve));
    child.kill('SIGINT');
    await expect.poll(() => model.requests[0].aborted && child.exitCode !== null).toBe(true);
    expect(await ask('Go on', 'stopped')).toBe('Again.\n');
  });

  test('continues a chat that the other API began', async () => {
    const other = sideclaw.own(await startFakeModel({ api: APIS.find(name => name !== api), model: 'other' }));
    await sideclaw.useModel(other);
    other.script({ reasoning: 'Private.', calls: [{ ...write('c.txt', 'c'), signature: 's' }] }, { text: 'Done.' });
    await ask('Write', 'moved');
    await sideclaw.useModel(model);
    model.script({ text: 'Seen.' });
    expect(await ask('See?', 'moved')).toBe('Seen.\n');
    expect(model.requests[0].messages[1].calls).toEqual([write('c.txt', 'c')]);
    expect(JSON.stringify(model.requests[0].body)).not.toMatch(/Private\.|signature/);
  });

  test('tries again after passing errors, and says so', async () => {
    model.script(
      { status: 429, headers: { 'retry-after': '0' } },
      { status: 529, headers: AT_ONCE },
      { status: 408, headers: AT_ONCE },
      { text: 'At last.' },
    );
    const { stdout, stderr } = await sideclaw.try(['ask', 'Hello']);
    expect(stdout).toBe('At last.\n');
    expect(stderr).toContain('Trying fake again (4 of 4).');
  });

  const down = { status: 500, message: 'Disk on fire', headers: AT_ONCE };
  test.each([
    ['lasting errors', [down, down, down, down], 'reported an error (HTTP 500: Disk on fire).\nTry again in a moment'],
    ['a long retry-after', [{ status: 429, headers: { 'retry-after': '3600' } }], 'Try again in 3600 seconds'],
    [
      'exhausted credit',
      [{ status: 429, code: 'insufficient_quota', message: 'Your credit balance is too low' }],
      'no credit left',
    ],
    ['a full context', [{ status: 400, message: 'prompt is too long: 9 > 8' }], 'too long for fake-model'],
    ['an error after text', [{ text: 'Half', streamError: 'Overloaded' }], 'reported an error (Overloaded)'],
    ['an early end', [{ text: 'Half', endEarly: true }], 'ended its reply before finishing it'],
    ['a broken connection', [{ text: 'Half', disconnect: true }], 'ended its reply before finishing it'],
    ['an event that is no JSON', [{ events: ['{"cut'] }], 'sent a reply that cannot be read'],
    ['a web page', [{ body: '<html>Sign in</html>', contentType: 'text/html' }], 'does not answer like a model API'],
  ])('explains %s, with no further request', async (_, steps, expected) => {
    model.script(...steps);
    expect(await failure()).toContain(expected);
    expect(model.requests).toHaveLength(steps.length);
  });

  test('explains a wrong key without repeating it', async () => {
    await sideclaw.useModel({ ...model, key: 'sk-wrong-key' });
    const stderr = await failure();
    expect(stderr).toMatch(/refused the key \(HTTP 401: .*\[key\]\)\.\s+Enter a valid key/);
    expect(stderr).not.toContain('sk-wrong-key');
    expect(model.rejections).toHaveLength(1);
  });

  test('explains an unknown model, and lists the known ones', async () => {
    await sideclaw.useModel({ ...model, model: 'typo' });
    expect(await failure()).toMatch(/has no model named typo .*\s.*sideclaw provider models fake/s);
    expect(await sideclaw.run(['provider', 'models', 'fake'])).toBe('fake-model\nfake-model-mini\n');
  });

  test('does not follow a redirect', async () => {
    const elsewhere = sideclaw.own(await startSite());
    model.script({ status: 307, headers: { location: `${elsewhere.origin}/v2?token=abc` } });
    expect(await failure()).toContain(`redirects to another address (${elsewhere.origin}/v2).`);
    expect(elsewhere.requests).toEqual([]);
  });

  test('`provider test` sends one message', async () => {
    model.script({ text: 'ready' });
    expect(await sideclaw.run(['provider', 'test'])).toMatch(/^fake-model answered in \d+ ms: ready\n$/);
  });
});
