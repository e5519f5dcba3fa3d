// The official MCP clients, connected to a real `sideclaw mcp`.
import { Client as ModernClient } from '@modelcontextprotocol/client';
import { StdioClientTransport as ModernTransport } from '@modelcontextprotocol/client/stdio';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import { until } from './browser.mjs';
import { BINARY } from './sideclaw.mjs';

export const MODERN = '2026-07-28';

export const textOf = result => result.content.flatMap(({ text }) => text ?? []).join('\n');

/** It closes with `sideclaw`. `server` replaces how the server is started. */
export async function connectMcp(sideclaw, { name = 'Editor', modern = false, server } = {}) {
  const start = server ?? { command: BINARY, args: ['mcp'], env: sideclaw.env };
  const identity = { name, version: '1' };
  const client = modern
    ? new ModernClient(identity, { versionNegotiation: { mode: { pin: MODERN } } })
    : new Client(identity);
  await client.connect(modern ? new ModernTransport(start) : new StdioClientTransport(start));
  const expecting = failure => async (tool, args) => {
    const result = await client.callTool({ name: tool, arguments: args });
    if (result.isError !== failure) throw new Error(`${tool} ${failure ? 'succeeded' : 'failed'}: ${textOf(result)}`);
    return textOf(result);
  };
  /** `tool` resolves to the text of a result, and `failure` to the text of an `isError` result. */
  return sideclaw.own(Object.assign(client, { tool: expecting(false), failure: expecting(true) }));
}

/** Opens the HTML in a tab of the client's own. */
export async function openTab(rig, client, html, args = {}, context = rig.context) {
  const url = rig.serve(html);
  const opened = await client.tool('tabs_create', { url, ...args });
  const page = await until('the page', () => context.pages().find(page => page.url() === url));
  return { tabId: Number(opened.match(/Tab (\d+)/)[1]), page, url };
}
