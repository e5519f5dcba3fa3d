// Registering with MCP clients, in a scratch home. Odd and broken files are tested in the setup crate.
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import path from 'node:path';
import { afterEach, beforeEach, expect, test } from 'vitest';
import { Installation, writeScript } from '../testkit/installation.mjs';
import { connectMcp } from '../testkit/mcp.mjs';

let sideclaw;
beforeEach(() => {
  sideclaw = new Installation();
});
afterEach(() => sideclaw.close());

const at = name => path.join(sideclaw.user, name);
const read = name => fs.readFileSync(at(name), 'utf8');
const entryIn = name => JSON.parse(read(name)).mcpServers?.sideclaw;
function write(name, text) {
  fs.mkdirSync(path.dirname(at(name)), { recursive: true });
  fs.writeFileSync(at(name), text);
}
const CURSOR = '.cursor/mcp.json';
const GEMINI = '.gemini/settings.json';
const CODEX = '.codex/config.toml';

test('each client gets an entry in its own form, which works, and uninstall gives the files back', async () => {
  const command = sideclaw.program;
  const env = { SIDECLAW_HOME: sideclaw.home };
  const plain = { command, args: ['mcp'], env };
  const stdio = { type: 'stdio', ...plain };
  const expected = {
    '.claude.json': { mcpServers: { sideclaw: stdio } },
    '.config/Claude/claude_desktop_config.json': { mcpServers: { sideclaw: plain } },
    [CURSOR]: { mcpServers: { sideclaw: stdio } },
    '.config/Code/User/mcp.json': { servers: { sideclaw: stdio } },
    '.copilot/mcp-config.json': { mcpServers: { sideclaw: { ...stdio, tools: ['*'] } } },
    '.config/opencode/opencode.jsonc': {
      mcp: { sideclaw: { type: 'local', command: [command, 'mcp'], enabled: true, environment: env } },
    },
    [GEMINI]: { mcpServers: { sideclaw: plain } },
  };
  const before = '{\n    "theme": "dark"\n}\n';
  for (const name of Object.keys(expected)) write(name, before);
  write(CODEX, 'model = "o3" # mine\n');

  await sideclaw.run(['install', '--mcp', 'all']);
  for (const [name, added] of Object.entries(expected)) {
    expect(JSON.parse(read(name))).toEqual({ theme: 'dark', ...added });
  }
  const table = `command = "${command}"\nargs = ["mcp"]\nenv = { SIDECLAW_HOME = "${sideclaw.home}" }\n`;
  expect(read(CODEX)).toBe(`model = "o3" # mine\n\n[mcp_servers.sideclaw]\n${table}`);

  const entry = entryIn(CURSOR);
  const { HOME, DBUS_SESSION_BUS_ADDRESS } = sideclaw.env;
  const server = { ...entry, env: { HOME, DBUS_SESSION_BUS_ADDRESS, ...entry.env } };
  await (await connectMcp(sideclaw, { server })).listTools();
  expect((await sideclaw.json(['status'])).pid).not.toBeNull();

  expect((await sideclaw.run(['uninstall'])).match(/^Unregistered from /gm)).toHaveLength(8);
  for (const name of Object.keys(expected)) expect(read(name)).toBe(before);
  expect(read(CODEX)).toBe('model = "o3" # mine\n');
});

test('with no terminal nothing changes and the command is named; in one, each client is offered once', async () => {
  write(CURSOR, '{}');
  writeScript(path.join(sideclaw.env.PATH, 'gemini'), '');
  expect(await sideclaw.run(['install'], { input: 'y\ny\n' })).toContain('`sideclaw install --mcp cursor,gemini`');
  expect([read(CURSOR), fs.existsSync(at(GEMINI))]).toEqual(['{}', false]);

  const script = execFileSync('which', ['script'], { encoding: 'utf8' }).trim();
  const answering = async (...answers) => {
    const terminal = spawn(script, ['-qec', `'${sideclaw.program}' install >&2`, '/dev/null'], { env: sideclaw.env });
    let shown = '';
    let answered = 0;
    const asked = () => [...shown.matchAll(/Let (.+?) use your browser.*?\[y\/N\]/g)].map(([, name]) => name);
    terminal.stdout.on('data', data => {
      shown += data;
      if (asked().length > answered) terminal.stdin.write(`${answers[answered++] ?? ''}\n`);
    });
    await once(terminal, 'close');
    return asked();
  };
  expect(await answering('', 'y')).toEqual(['Cursor', 'Gemini CLI']);
  expect([read(CURSOR), entryIn(GEMINI).command]).toEqual(['{}', sideclaw.program]);
  expect(await answering('n')).toEqual(['Cursor']);
});

test('links and permissions are kept, and a broken or read-only file is named while the others go on', async () => {
  write('dotfiles/cursor.json', '{}');
  fs.chmodSync(at('dotfiles/cursor.json'), 0o664);
  fs.mkdirSync(at('.cursor'));
  fs.symlinkSync(at('dotfiles/cursor.json'), at(CURSOR));
  write('.claude.json', '{"a": ');
  write(CODEX, '');
  fs.chmodSync(at(CODEX), 0o444);
  fs.mkdirSync(at('.gemini'));
  fs.symlinkSync(at('nowhere'), at(GEMINI));

  const { code, stderr } = await sideclaw.try(['install', '--mcp', 'all']);
  expect(code).toBe(1);
  expect(stderr).toContain(`${at('.claude.json')} is not valid`);
  expect(stderr).toContain(`${at(CODEX)} is read-only`);
  expect(stderr).toContain(`${at(GEMINI)} cannot be read`);
  expect([read('.claude.json'), read(CODEX), fs.readlinkSync(at(GEMINI))]).toEqual(['{"a": ', '', at('nowhere')]);
  expect(entryIn('dotfiles/cursor.json').command).toBe(sideclaw.program);
  expect([fs.lstatSync(at(CURSOR)).isSymbolicLink(), fs.statSync(at(CURSOR)).mode & 0o777]).toEqual([true, 0o664]);
  expect((await sideclaw.try(['install', '--mcp', 'emacs'])).stderr).toContain('claude-code, claude-desktop, codex');
});

test("the default data folder goes unnamed, a client's own variable is honoured, and another folder's entry stays", async () => {
  const env = { SIDECLAW_HOME: undefined, CLAUDE_CONFIG_DIR: at('work') };
  await sideclaw.run(['install', '--mcp', 'claude-code'], { env });
  await sideclaw.run(['uninstall'], { env: { CLAUDE_CONFIG_DIR: at('work') } });
  expect(entryIn('work/.claude.json')).toEqual({ type: 'stdio', command: sideclaw.program, args: ['mcp'] });
});

test('doctor reports each client, and names a dead path, which install repairs', async () => {
  write(GEMINI, '{}');
  await sideclaw.run(['install', '--mcp', 'cursor']);
  const old = sideclaw.program;
  const report = await sideclaw.run(['doctor']);
  expect(report).toContain(`ok     Cursor starts ${old} as its MCP server.\n`);
  expect(report).toContain('note   To let Gemini CLI use your browser, run `sideclaw install --mcp gemini`.\n');

  sideclaw.copyTo('moved');
  fs.rmSync(old);
  const { code, stdout } = await sideclaw.try(['doctor']);
  expect([code, stdout]).toEqual([1, expect.stringContaining(`FAULT  Cursor would start ${old}, which is missing`)]);
  await sideclaw.run(['install', '--mcp', 'cursor']);
  await sideclaw.run(['doctor']);
});

test('under WSL the entry is the Windows program, found with stand-ins for cmd.exe and wslpath', async () => {
  sideclaw.env.WSL_DISTRO_NAME = 'Ubuntu';
  const missing = await sideclaw.try(['install', '--mcp', 'cursor']);
  expect([missing.code, missing.stderr]).toEqual([1, expect.stringContaining('Run installer\\install.ps1 on Windows')]);

  const windowsFolder = 'C:\\Users\\Zoë\\AppData\\Local';
  write('answer', Buffer.from(`${windowsFolder}\r\n`, 'utf16le'));
  const standIn = (name, body) => writeScript(path.join(sideclaw.env.PATH, name), body);
  standIn('cmd.exe', `[ "$*" = '/d /u /c echo %LOCALAPPDATA%' ] && /bin/cat '${at('answer')}'`);
  standIn('wslpath', `[ "$*" = '-u ${windowsFolder}' ] && echo '${at('c/Zoë')}'`);
  const command = writeScript(at('c/Zoë/Programs/Sideclaw/bin/sideclaw.exe'), '');
  await sideclaw.run(['install', '--mcp', 'cursor']);
  expect(entryIn(CURSOR)).toEqual({ type: 'stdio', command, args: ['mcp'] });

  const onPath = standIn('sideclaw.exe', '');
  await sideclaw.run(['install', '--mcp', 'cursor']);
  expect(entryIn(CURSOR).command).toBe(onPath);
  await sideclaw.run(['uninstall']);
  expect(entryIn(CURSOR)).toBeUndefined();
});
