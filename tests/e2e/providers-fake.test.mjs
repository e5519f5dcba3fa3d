// The fake must refuse what the real services refuse, or passing against it would show nothing.
import { expect, onTestFinished, test } from 'vitest';
import { startFakeModel } from '../testkit/fake-model.mjs';

const user = content => ({ role: 'user', content });
const assistant = content => ({ role: 'assistant', content });
const hello = user('Hello');

async function start(api) {
  const model = await startFakeModel({ api });
  onTestFinished(() => model.close());
  const post = async fields => {
    const response = await fetch(`${model.baseUrl}/${api === 'anthropic' ? 'messages' : 'chat/completions'}`, {
      method: 'POST',
      headers: {
        'content-type': 'application/json',
        authorization: `Bearer ${model.key}`,
        'x-api-key': model.key,
        'anthropic-version': '2023-06-01',
      },
      body: JSON.stringify({ model: model.model, stream: true, max_tokens: 9, messages: [hello], ...fields }),
    });
    return response.text();
  };
  return { model, post };
}

test('openai-chat refuses broken histories', async () => {
  const { model, post } = await start('openai-chat');
  const calls = (name, text) => ({
    role: 'assistant',
    tool_calls: [{ id: 'a', type: 'function', function: { name, arguments: text } }],
  });
  const result = content => ({ role: 'tool', tool_call_id: 'a', content });
  const image = { type: 'image_url', image_url: { url: 'data:image/png;base64,AAAA' } };
  for (const [messages, expected] of [
    [[calls('f', '{}'), hello], 'have no tool message'],
    [[result('ok')], 'must answer a preceding call'],
    [[calls('f.g', '{}'), result('ok')], 'does not match the pattern'],
    [[calls('f', '{"cut'), result('ok')], 'Malformed request'],
    [[calls('f', '{}'), result([image])], 'only allowed'],
    [[assistant(''), hello], 'is empty'],
    [[user('a'.repeat(60 * 2 ** 20))], 'no scripted step left'],
  ]) {
    await post({ messages: [hello, ...messages] });
    expect(model.rejections.pop()).toContain(expected);
  }
});

test('anthropic refuses broken histories, and thinking that was altered or moved', async () => {
  const { model, post } = await start('anthropic');
  model.script({ reasoning: 'Hm.', text: 'Hi.' });
  const [, signature] = (await post({})).match(/"signature":"([^"]+)"/);
  const text = { type: 'text', text: 'Hi.' };
  const thought = thinking => assistant([{ type: 'thinking', thinking, signature }, text]);
  const signed = [hello, thought('Hm.'), hello];
  const call = id => assistant([{ type: 'tool_use', id, name: 'f', input: {} }]);
  for (const [fields, expected] of [
    [{ messages: signed }, 'no scripted step left'],
    [{ messages: [hello, thought('Ha.'), hello] }, 'Invalid `signature`'],
    [{ messages: signed.with(0, user('Other')) }, 'bound to a different conversation'],
    [{ messages: signed, system: 'New.' }, 'bound to a different conversation'],
    [{ messages: signed, tools: [{ name: 'f', input_schema: { type: 'object' } }] }, 'bound to a different'],
    [{ max_tokens: undefined }, 'max_tokens'],
    [{ messages: [user(' ')] }, 'non-whitespace'],
    [{ messages: [hello, call('a'), hello] }, 'without `tool_result`'],
    [{ messages: [hello, call('a:0'), hello] }, 'does not match the pattern'],
    [{ messages: [user([{ type: 'tool_result', tool_use_id: 'a' }])] }, 'unexpected `tool_use_id`'],
    [{ system: Array(5).fill({ ...text, cache_control: { type: 'ephemeral' } }) }, 'maximum of 4'],
  ]) {
    await post(fields);
    expect(model.rejections.pop()).toContain(expected);
  }
});
