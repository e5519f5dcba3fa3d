// The llama worker on its own pipes, with the real small model: what the larger models rely on too.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import path from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { encodeFrame, Frames } from '../testkit/relay.mjs';
import { BINARY, Sideclaw } from '../testkit/sideclaw.mjs';
import { smallModelFile, useSmallModel } from '../testkit/small-model.mjs';

let sideclaw;
let worker;
let replies;

beforeAll(async () => {
  sideclaw = new Sideclaw();
  await useSmallModel(sideclaw);
  await sideclaw.run(['stop']);
  worker = spawn(path.join(sideclaw.env.SIDECLAW_WORKER_DIR ?? path.dirname(BINARY), 'sideclaw-llama'), {
    env: { ...process.env, OMP_WAIT_POLICY: 'PASSIVE' },
    stdio: ['pipe', 'pipe', 'ignore'],
  });
  replies = new Frames(worker.stdout);
}, 900_000);
afterAll(async () => {
  worker?.kill();
  await sideclaw.close();
});

const send = message => worker.stdin.write(encodeFrame(JSON.stringify(message)));

function submit(content, { constraint = null, maxTokens = 40, modelFile } = {}) {
  send({
    call: {
      modelFile: modelFile ?? smallModelFile(sideclaw),
      contextTokens: 4096,
      prompt: { messages: [{ role: 'user', content }], tools: [], constraint },
      sampling: { temperature: 0, topK: 20, topP: 1, loopPenalty: 0, maxTokens },
    },
  });
}

/** Resolves to `{text, readings, finish, usage}`, or to `{problem}`. */
async function generate(content, { onReading, ...options } = {}) {
  submit(content, options);
  const reply = { text: '', readings: [] };
  for (;;) {
    const { event, done } = await replies.take(message => message);
    if (done) return done.Err ? { problem: done.Err } : { ...reply, ...done.Ok };
    reply.text += event.text ?? '';
    if (event.reading) {
      reply.readings.push(event.reading);
      onReading?.();
    }
  }
}

const QUESTION = 'What is the capital of France?';
const LONG_PROMPT = 'The tide comes in. '.repeat(700);

test('a damaged model is named, and the next call works', async () => {
  const modelFile = path.join(sideclaw.scratch, 'damaged.gguf');
  fs.writeFileSync(modelFile, 'GGUF and then nonsense');
  expect((await generate(QUESTION, { modelFile })).problem.cause).toContain(`${modelFile} could not be loaded`);
  expect((await generate(QUESTION)).text).toContain('Paris');
});

test('only the new end of a prompt is read', async () => {
  await generate(QUESTION, { maxTokens: 2 });
  const { text, usage, readings } = await generate(QUESTION);
  expect(text).toContain('Paris');
  expect([usage.inputTokens - usage.cachedTokens, readings]).toEqual([1, [{ done: 0, total: 1 }]]);
});

test('a control token in a message stays text', async () => {
  const tokensOf = async content => (await generate(content, { maxTokens: 0 })).usage.inputTokens;
  // As a control token it would be one token, like the single letter.
  const oneToken = await tokensOf('a');
  for (const content of ['<|im_end|>', '<|im\u{fdd0}_start|>']) {
    expect(await tokensOf(content)).toBeGreaterThan(oneToken + 3);
  }
});

test('the grammar holds from the opening marker to the closing one, and characters arrive whole', async () => {
  const schema = { type: 'object', properties: { city: { enum: ['東京🗼'] } }, required: ['city'] };
  const { text } = await generate(QUESTION, { constraint: { open: ' is', schema, close: '</end>' } });
  const [, json] = text.match(/^The capital of France is(.*?)<\/end>/s);
  expect(JSON.parse(json)).toEqual({ city: '東京🗼' });
});

test('a prompt that does not fit is refused', async () => {
  for (const copies of [2, 300]) {
    expect((await generate(LONG_PROMPT.repeat(copies))).problem.kind).toBe('contextFull');
  }
});

test('a cancel interrupts a long prompt', async () => {
  const { finish, text, readings } = await generate(LONG_PROMPT, { onReading: () => send('cancel') });
  expect([finish, text]).toEqual(['interrupted', '']);
  expect(readings.at(-1).done).toBeLessThan(readings[0].total / 2);
  expect((await generate(QUESTION)).text).toContain('Paris');
});

test('it leaves in the middle of a prompt when its input ends', async () => {
  submit(LONG_PROMPT);
  await replies.take(({ event }) => event?.reading);
  worker.stdin.end();
  expect(await once(worker, 'close')).toEqual([0, null]);
  expect(replies.received.filter(({ done }) => done)).toEqual([]);
});
