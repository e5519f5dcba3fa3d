#!/usr/bin/env node
// Compares browser MCP servers: tokens, latency, coverage and memory.
//
//   npm ci --ignore-scripts --workspaces=false --prefix tests/bench
//   SIDECLAW_PREFIX=~/.local node tests/bench/browser.mjs [--pages DIR]... [--servers a,b] [--out results.json]
//
// DIR holds saved .html pages; without --pages only the form is measured. Each peer runs at its default and at its
// best settings, and Sideclaw is held against the best figure of any of them.
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { parseArgs } from 'node:util';
import { ADAPTERS } from './browser/adapters.mjs';
import { withBrowser } from './browser/chromium.mjs';
import { readExpectedContent } from './browser/coverage.mjs';
import { measureServer } from './browser/measure.mjs';
import { printTables } from './browser/report.mjs';
import { serveSite } from './browser/site.mjs';

const { values: options } = parseArgs({
  options: {
    pages: { type: 'string', multiple: true, default: [] },
    servers: { type: 'string', default: Object.keys(ADAPTERS).join(',') },
    out: { type: 'string' },
  },
});
const names = options.servers.split(',');
if (!names.every(name => name in ADAPTERS)) throw new Error(`--servers takes: ${Object.keys(ADAPTERS).join(', ')}`);
const pages = options.pages.flatMap(dir =>
  fs
    .readdirSync(dir)
    .filter(file => file.endsWith('.html'))
    .map(file => ({ name: path.basename(file, '.html'), html: fs.readFileSync(path.join(dir, file)) })),
);

const scratch = fs.mkdtempSync(path.join(os.tmpdir(), 'browser-bench-'));
const newFolder = () => fs.mkdtempSync(path.join(scratch, 'run-'));
const site = await serveSite(pages);

async function measure(adapter) {
  const profile = newFolder();
  const prepared = adapter.prepare?.(profile) ?? {};
  try {
    return await withBrowser(profile, prepared, browser =>
      measureServer(adapter, { ...prepared, ...browser, dir: newFolder() }, site, pages),
    );
  } finally {
    await prepared.close?.();
  }
}

const browser = await withBrowser(newFolder(), {}, ({ cdp }) => readExpectedContent(cdp, site.origin, pages));
const results = { browser, node: process.version, cores: os.availableParallelism(), servers: {} };
for (const name of names) {
  console.error(`measuring ${name} (load average ${os.loadavg()[0]})`);
  results.servers[name] = await measure(ADAPTERS[name]).catch(error => ({ error: error.message }));
  if (options.out) fs.writeFileSync(options.out, `${JSON.stringify(results, null, 1)}\n`);
}
printTables(results.servers);
site.server.close();
fs.rmSync(scratch, { recursive: true, force: true, maxRetries: 5 });
const failed = ({ error, snapshots }) => error || snapshots.some(row => row.error);
process.exitCode = Object.values(results.servers).some(failed) ? 1 : 0;
