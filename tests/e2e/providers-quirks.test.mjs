// What single vendors and loosely compatible servers do, and a mock that others wrote.
import fs from 'node:fs';
import path from 'node:path';
import { LLMock } from '@copilotkit/aimock';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { APIS, startFakeModel } from '../testkit/fake-model.mjs';
import { Sideclaw } from '../testkit/sideclaw.mjs';
import { startSite } from '../testkit/site.mjs';

let sideclaw;
beforeAll(() => {
  sideclaw = new Sideclaw();
});
afterAll(() => sideclaw.close());

const stored = name => fs.readFileSync(path.join(sideclaw.workspace, name), 'utf8');
const ask = (...args) => sideclaw.try(['ask', ...args, 'Hello']);
const chunk = (delta, finish_reason) => ({ choices: [{ delta, finish_reason }] });
const listCall = { id: 'call_0', function: { name: 'file_list', arguments: '' } };

async function scripted(api, ...steps) {
  const model = sideclaw.own(await startFakeModel({ api }));
  await sideclaw.useModel(model);
  model.script(...steps);
  return model;
}

describe('OpenAI-compatible servers', () => {
  test('an address without /v1 is pointed out, though LM Studio answers it with 200', async () => {
    const answer = body => (_, response) => response.setHeader('content-type', 'application/json').end(body);
    const site = sideclaw.own(await startSite());
    await sideclaw.useModel({ api: 'openai-chat', baseUrl: site.origin, model: 'm', key: 'unused' });
    const lmStudio = '{"error":"Unexpected endpoint or method. (POST /chat/completions). Returning 200 anyway"}';
    for (const route of [answer(lmStudio), answer('{}'), undefined]) {
      Object.assign(site.routes, { '/chat/completions': route, '/models': route });
      for (const { code, stderr } of [await ask(), await sideclaw.try(['provider', 'models'])]) {
        expect(stderr).toContain(`probably lacks /v1: try ${site.origin}/v1`);
        expect(code).not.toBe(0);
      }
    }
    expect(site.requests).toHaveLength(6);
  });

  test('an error inside a 200 stream, or a bare [DONE], fails after four attempts', async () => {
    const error = { events: [{ choices: null, error_message: 'Upstream is down' }, '[DONE]'] };
    const model = await scripted('openai-chat', error, { events: ['[DONE]'] }, { events: ['[DONE]'] }, error);
    const { code, stderr } = await ask();
    expect(stderr).toContain('reported an error (Upstream is down)');
    expect(code).not.toBe(0);
    expect(model.requests).toHaveLength(4);
  });

  test('a server that wants a reply before each of the user’s turns gets one', async () => {
    const strict = ({ body }) =>
      /(user|tool),user/.test(body.messages.map(({ role }) => role).join())
        ? { status: 400, message: "Unexpected role 'user' after role 'tool'" }
        : { text: 'In order.' };
    const failure = { status: 400, message: 'No' };
    await scripted('openai-chat', { calls: [{ name: 'file_list' }] }, failure, failure, strict, strict);
    await ask('--chat', 'turns');
    await ask('--chat', 'turns');
    expect((await ask('--chat', 'turns')).stdout).toBe('In order.\n');
  });

  test("Gemini's signature comes back unchanged", async () => {
    const calls = [{ name: 'file_list', signature: 'Cq0B+/==' }, { name: 'file_list' }];
    const model = await scripted('openai-chat', { calls }, { text: 'Listed.' });
    expect((await ask()).stdout).toBe('Listed.\n');
    expect(model.requests[1].body.messages[2].tool_calls.map(call => call.extra_content)).toEqual([
      { google: { thought_signature: 'Cq0B+/==' } },
      undefined,
    ]);
  });

  const details = [
    { type: 'reasoning.text', text: 'Hm.', index: 0 },
    { type: 'reasoning.encrypted', data: 'gAAA', index: 1 },
  ];
  test.each([
    ['Groq', [{ reasoning: 'H' }, { reasoning: 'm.' }], { reasoning: 'Hm.' }],
    [
      'OpenRouter',
      details.map(detail => ({ reasoning: detail.text, reasoning_details: [detail] })),
      { reasoning_details: details },
    ],
    ['Mistral', [{ content: [{ type: 'thinking', thinking: [{ type: 'text', text: 'Hm.' }] }] }], {}],
  ])("%s's reasoning is kept, and returned in its own form", async (vendor, deltas, returned) => {
    const events = [...deltas.map(delta => chunk(delta)), chunk({ tool_calls: [listCall] }, 'tool_calls'), '[DONE]'];
    const model = await scripted('openai-chat', { events }, { text: 'Done.' });
    expect((await ask('--chat', vendor)).stdout).toBe('Done.\n');
    const { tool_calls, ...rest } = model.requests[1].body.messages[2];
    expect(rest).toEqual({ role: 'assistant', content: null, ...returned });
    const { entries } = await sideclaw.json(['chat', 'show', vendor]);
    expect(entries.find(entry => entry.body.blocks).body.blocks[0]).toMatchObject({ type: 'reasoning', text: 'Hm.' });
  });

  test('calls run with a reused index, missing or repeated ids, object arguments, or no streaming', async () => {
    const call = (id, path) => ({ index: 0, id, function: { name: 'file_write', arguments: { path, content: path } } });
    const loose = [call('x', '1'), call('x', '2'), call(undefined, '3')].map(call => chunk({ tool_calls: [call] }));
    const whole = { choices: [{ message: { tool_calls: [call('x', '4')] }, finish_reason: 'tool_calls' }] };
    const model = await scripted(
      'openai-chat',
      { events: [...loose, chunk({}, 'stop')] },
      { body: JSON.stringify(whole), contentType: 'application/json' },
      { text: 'Done.' },
    );
    expect((await ask()).stdout).toBe('Done.\n');
    expect(['1', '2', '3', '4'].map(stored)).toEqual(['1', '2', '3', '4']);
    expect(new Set(model.requests[2].body.messages.flatMap(message => message.tool_call_id ?? [])).size).toBe(4);
  });
});

describe('Anthropic', () => {
  test('cache breakpoints sit on the system prompt, the previous request and this one', async () => {
    const step = { calls: [{ name: 'file_list' }, { name: 'file_list' }] };
    const model = await scripted('anthropic', step, step, { text: 'Done.' });
    await ask();
    const { system, messages } = model.requests[2].body;
    const marks = blocks => blocks.map(block => (block.cache_control?.type === 'ephemeral' ? 'x' : '.')).join('');
    expect([system, ...messages.map(turn => turn.content)].map(marks)).toEqual(['x', '.', '..', '.x', '..', '.x']);
  });

  test('redacted thinking comes back, and thinking that is refused is left out', async () => {
    const blocks = [
      { type: 'redacted_thinking', data: 'EmwK' },
      { type: 'thinking', thinking: 'Hm.', signature: 'of.another-account' },
      { type: 'tool_use', id: 'toolu_1', name: 'file_list', input: {} },
    ];
    const reply = blocks => ({
      events: [
        ...blocks.map((content_block, index) => ({ type: 'content_block_start', index, content_block })),
        { type: 'message_delta', delta: { stop_reason: 'tool_use' } },
      ],
    });
    const accepted = await scripted('anthropic', reply([blocks[0], blocks[2]]), { text: 'Done.' });
    await ask();
    expect(accepted.requests[1].body.messages[1].content).toEqual([blocks[0], blocks[2]]);

    const refusing = await scripted('anthropic', reply(blocks), { text: 'Done.' });
    expect((await ask()).stdout).toBe('Done.\n');
    expect(refusing.rejections).toEqual(['Invalid `signature` in `thinking` block']);
    expect(refusing.requests[1].body.messages[1].content.map(block => block.type)).toEqual(['tool_use']);
  });
});

test.each(APIS)('%s completes a tool round against aimock', async api => {
  const mock = new LLMock({ port: 0, host: '127.0.0.1' });
  const toolCalls = [1, 2].map(n => ({ name: 'file_write', arguments: { path: `${api}-${n}`, content: `é${n}` } }));
  mock.on({ hasToolResult: false }, { reasoning: 'Two files.', toolCalls });
  mock.on({ hasToolResult: true }, { content: 'Both are written.' });
  const origin = await mock.start();
  sideclaw.own({ close: () => mock.stop() });
  await sideclaw.useModel({ api, baseUrl: `${origin}/v1`, model: 'mocked', key: 'unused' });
  expect(await sideclaw.run(['ask', 'Write two files'])).toBe('Both are written.\n');
  expect([stored(`${api}-1`), stored(`${api}-2`)]).toEqual(['é1', 'é2']);
});
