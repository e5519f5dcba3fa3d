// A bare MCP client, so that no client library adds to the times.
import { spawn } from 'node:child_process';
import { EventEmitter, once } from 'node:events';
import readline from 'node:readline';

export const TIMEOUT_MS = 60_000;

export const textOf = result => result.content.flatMap(part => part.text ?? []).join('\n');

export async function connectMcp({ command, args, env }, cwd) {
  const child = spawn(command, args, { cwd, env: { ...process.env, ...env }, stdio: ['pipe', 'pipe', 'ignore'] });
  await once(child, 'spawn');
  const replies = new EventEmitter();
  readline.createInterface({ input: child.stdout }).on('line', line => {
    const message = JSON.parse(line);
    if (!message.method) replies.emit(`reply ${message.id}`, message);
  });
  const send = message => child.stdin.write(`${JSON.stringify({ jsonrpc: '2.0', ...message })}\n`);
  let lastId = 0;
  async function request(method, params) {
    send({ id: ++lastId, method, params });
    const [{ result, error }] = await once(replies, `reply ${lastId}`, { signal: AbortSignal.timeout(TIMEOUT_MS) });
    if (error || result.isError) throw new Error(`${params.name ?? method}: ${error?.message ?? textOf(result)}`);
    return result;
  }
  const { serverInfo } = await request('initialize', {
    protocolVersion: '2025-06-18',
    capabilities: {},
    clientInfo: { name: 'browser-bench', version: '1' },
  });
  send({ method: 'notifications/initialized' });
  return { child, serverInfo, request, call: (name, args) => request('tools/call', { name, arguments: args }) };
}
