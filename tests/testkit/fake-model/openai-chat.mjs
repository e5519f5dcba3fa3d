// OpenAI's Chat Completions, with the further demands of DeepSeek, Gemini and vLLM.
import {
  argumentText,
  demand,
  demandOnly,
  demandToolName,
  fragments,
  isObject,
  Rejection,
  readImage,
  USAGE,
  unlessEmpty,
} from './wire.mjs';

const FINISH = { length: 'length', refusal: 'content_filter' };
const FIELDS = ['role', 'content', 'name', 'tool_calls', 'tool_call_id'];
const REASONING_FIELDS = ['reasoning_content', 'reasoning', 'reasoning_details'];
// This API has no error flag, so a failed tool's result says so in words.
const ERROR_MARK = 'Error: ';

export function openaiChat() {
  /** By call id, what has to come back with the call. */
  const issued = new Map();

  function readCall({ id, type, function: { name, arguments: text }, extra_content }, message) {
    demand(typeof id === 'string' && id.length > 0 && id.length <= 40, `The call id "${id}" is empty or too long.`);
    demand(type === 'function' && typeof text === 'string', 'A call needs its type, and arguments in a string.');
    demandToolName(name);
    const { signature, reasoning } = issued.get(id) ?? {};
    demand(extra_content?.google?.thought_signature === signature, 'The thought_signature is missing or corrupted.');
    demand(!reasoning || message.reasoning_content === reasoning, 'The reasoning_content must be passed back.');
    const args = JSON.parse(text);
    demand(isObject(args), 'The arguments of a call must be a JSON object.');
    return { name, args };
  }

  function readMessage(message) {
    const { role, content, tool_calls } = message;
    demand(['system', 'developer', 'user', 'assistant', 'tool'].includes(role), `Invalid role ${role}.`);
    demandOnly(message, role === 'assistant' ? [...FIELDS, ...REASONING_FIELDS] : FIELDS);
    demand(tool_calls?.length !== 0, "Invalid 'tool_calls': empty array.");
    demand(tool_calls || content?.length > 0 || (role === 'tool' && content === ''), `A ${role} message is empty.`);
    const parts = typeof content === 'string' ? [{ type: 'text', text: content }] : (content ?? []);
    const images = parts
      .filter(part => part.type !== 'text')
      .map(part => readImage(...part.image_url.url.match(/^data:([^;]+);base64,(.*)$/s).slice(1)));
    demand(role === 'user' || images.length === 0, "Image URLs are only allowed for messages with role 'user'.");
    const text = parts.flatMap(part => part.text ?? []).join('\n');
    if (role === 'tool' && text.startsWith(ERROR_MARK)) {
      return { role, text: text.slice(ERROR_MARK.length), isError: true };
    }
    const calls = (tool_calls ?? []).map(call => readCall(call, message));
    return { role, text, ...unlessEmpty('calls', calls), ...unlessEmpty('images', images) };
  }

  return {
    path: 'chat/completions',
    maxBytes: 64 * 2 ** 20,
    frame: event => `data: ${typeof event === 'string' ? event : JSON.stringify(event)}\n\n`,
    error: ({ status, message = 'Scripted failure.', code = null }) => ({
      error: { message, type: status >= 500 ? 'server_error' : 'invalid_request_error', param: null, code },
    }),
    modelList: ids => ({ object: 'list', data: ids.map(id => ({ id, object: 'model' })) }),
    unknownModel: id => new Rejection(`The model \`${id}\` does not exist.`, 404, 'model_not_found'),

    checkHeaders({ authorization }, key) {
      demand(authorization, "You didn't provide an API key.", 401);
      const given = authorization.replace(/^Bearer /, '');
      demand(authorization === `Bearer ${key}`, `Incorrect API key provided: ${given}.`, 401, 'invalid_api_key');
    },

    read(body) {
      demand(body.messages.length > 0, "Invalid 'messages': empty array.");
      demand(body.tools?.length !== 0 && !(body.tools?.length > 128), "Invalid 'tools': from 1 to 128 are allowed.");
      const tools = (body.tools ?? []).map(({ type, function: { name, parameters } }) => {
        demandToolName(name);
        demand(type === 'function' && parameters.type === 'object' && parameters.properties, `Bad schema for ${name}.`);
        return name;
      });
      demandPairedCalls(body.messages);
      const all = body.messages.map(readMessage);
      const isSystem = ({ role }) => role === 'system' || role === 'developer';
      demand(!all.slice(1).some(isSystem), 'The system message must be at the beginning.');
      return { system: all.find(isSystem)?.text ?? '', tools, messages: all.filter(message => !isSystem(message)) };
    },

    reply({ text, reasoning, calls = [], finish }, body) {
      const chunk = rest => ({ id: 'chatcmpl-fake', object: 'chat.completion.chunk', model: body.model, ...rest });
      const delta = (delta, finish_reason = null) => chunk({ choices: [{ index: 0, delta, finish_reason }] });
      const callChunks = calls.flatMap((call, index) => {
        const id = `call_fake${issued.size}`;
        issued.set(id, { signature: call.signature, reasoning });
        const extra_content = call.signature && { google: { thought_signature: call.signature } };
        return [
          { index, id, type: 'function', function: { name: call.name, arguments: '' }, extra_content },
          ...fragments(argumentText(call)).map(part => ({ index, function: { arguments: part } })),
        ].map(part => delta({ tool_calls: [part] }));
      });
      const usage = {
        prompt_tokens: USAGE.input,
        completion_tokens: USAGE.output,
        prompt_tokens_details: { cached_tokens: USAGE.cached },
      };
      return {
        opening: [
          delta({ role: 'assistant', content: '' }),
          ...fragments(reasoning).map(part => delta({ reasoning_content: part })),
          ...fragments(text).map(part => delta({ content: part })),
        ],
        closing: [
          ...callChunks,
          delta({}, FINISH[finish] ?? (calls.length > 0 ? 'tool_calls' : 'stop')),
          ...(body.stream_options?.include_usage ? [chunk({ choices: [], usage })] : []),
          '[DONE]',
        ],
      };
    },
  };
}

function demandPairedCalls(messages) {
  let open = new Set();
  for (const { role, tool_call_id, tool_calls = [] } of [...messages, {}]) {
    if (role === 'tool') {
      demand(open.delete(tool_call_id), "A message with role 'tool' must answer a preceding call.");
      continue;
    }
    demand(open.size === 0, `These calls have no tool message: ${[...open]}.`);
    open = new Set(tool_calls.map(call => call.id));
    demand(open.size === tool_calls.length, 'Duplicate call ids.');
  }
}
