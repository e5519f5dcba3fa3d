// A scripted model service on loopback that refuses what the real services refuse.
import { once } from 'node:events';
import http from 'node:http';
import { buffer } from 'node:stream/consumers';
import { anthropic } from './fake-model/anthropic.mjs';
import { openaiChat } from './fake-model/openai-chat.mjs';
import { demand, Rejection } from './fake-model/wire.mjs';

const DIALECTS = { 'openai-chat': openaiChat, anthropic };
export const APIS = Object.keys(DIALECTS);

/**
 * Each accepted request takes one step of the script. A step is one of:
 * - a reply, `{text, reasoning, calls: [{name, args, signature}], hold, finish}`, all optional. `args` can be
 *   a raw string, `hold` is awaited before the calls, and `finish` is 'length' or 'refusal';
 * - a reply that fails after its text, with `streamError: message`, `endEarly: true` or `disconnect: true`;
 * - an HTTP error, `{status, message, code, headers}`;
 * - exact output, `{events: [json or string]}` or `{body, contentType}`;
 * - a function of the request that returns or resolves to a step.
 *
 * `requests` holds `{body, system, tools, messages, aborted, connection}`. A message is `{role, text}`, and where
 * they apply `calls: [{name, args}]`, `images: [{mediaType, base64}]` and `isError`. `rejections` holds why
 * each refused request was refused.
 */
export async function startFakeModel({ api = 'openai-chat', model = 'fake-model', key = 'sk-fake-7Qw3Zr9Lm2Xv' } = {}) {
  const dialect = DIALECTS[api]();
  const steps = [];
  const requests = [];
  const rejections = [];

  async function serve(incoming, response) {
    const bytes = await buffer(incoming);
    const route = `${incoming.method} ${incoming.url.split('?')[0]}`;
    demand(['GET /v1/models', `POST /v1/${dialect.path}`].includes(route), `Invalid URL (${route})`, 404);
    dialect.checkHeaders(incoming.headers, key);
    if (incoming.method === 'GET') return sendJson(response, 200, dialect.modelList([model, `${model}-mini`]));

    demand(bytes.length <= dialect.maxBytes, 'Request exceeds the maximum allowed number of bytes.', 413);
    demand(incoming.headers['content-type']?.startsWith('application/json'), 'The content type must be JSON.');
    const body = JSON.parse(bytes);
    if (![model, `${model}-mini`].includes(body.model)) throw dialect.unknownModel(body.model);
    demand(body.stream === true, 'This fake only streams.');
    const request = { body, ...dialect.read(body), aborted: false, connection: incoming.socket.remotePort };
    requests.push(request);
    response.on('close', () => {
      request.aborted = !response.writableEnded;
    });

    demand(steps.length > 0, 'The fake model has no scripted step left.');
    const next = steps.shift();
    await play(typeof next === 'function' ? await next(request) : next, body, response);
  }

  async function play(step, body, response) {
    if (step.status) return sendJson(response, step.status, dialect.error(step), step.headers);
    response.writeHead(200, { 'content-type': step.contentType ?? 'text/event-stream' });
    if (step.body !== undefined) return response.end(step.body);
    const frames = events => events.map(dialect.frame).join('');
    if (step.events) return response.end(frames(step.events));

    const { opening, closing } = dialect.reply(step, body);
    if (step.disconnect) return response.write(frames(opening), () => response.destroy());
    response.write(frames(opening));
    if (step.hold) await step.hold;
    if (step.streamError) return response.end(frames([dialect.error({ status: 529, message: step.streamError })]));
    response.end(step.endEarly ? '' : frames(closing));
  }

  const server = http.createServer({ keepAliveTimeout: 120_000 }, (incoming, response) =>
    serve(incoming, response).catch(error => {
      if (response.destroyed) return;
      const rejection = error instanceof Rejection ? error : new Rejection(`Malformed request: ${error.message}`);
      rejections.push(rejection.message);
      if (response.headersSent) response.destroy();
      else sendJson(response, rejection.status, dialect.error(rejection));
    }),
  );
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return {
    api,
    baseUrl: `http://127.0.0.1:${server.address().port}/v1`,
    model,
    key,
    requests,
    rejections,
    script: (...more) => void steps.push(...more),
    /** Forgets the script and the records, so that tests can share one fake. */
    reset() {
      for (const list of [steps, requests, rejections]) list.length = 0;
    },
    close() {
      server.closeAllConnections();
      server.close();
    },
  };
}

function sendJson(response, status, body, headers = {}) {
  response.writeHead(status, { 'content-type': 'application/json', ...headers }).end(JSON.stringify(body));
}
