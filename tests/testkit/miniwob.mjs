// The MiniWoB++ pages, from the `miniwob` package on PyPI. They are fetched once, into target/.
import { execFileSync } from 'node:child_process';
import { hash } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { REPOSITORY } from './sideclaw.mjs';

const VERSION = '1.1.0';
const SHA256 = '297006e84219d56ad037e843527ed773a4a82509dc43b6031ec4a3ad3e3e61d9';
const TYPES = { '.html': 'text/html', '.css': 'text/css', '.js': 'text/javascript' };

function fetchPages() {
  const folder = path.join(REPOSITORY, `target/miniwob-${VERSION}`);
  if (!fs.existsSync(folder)) {
    const partial = `${folder}.partial`;
    const python = (...args) => execFileSync('python3', ['-m', ...args]);
    python('pip', 'download', '--quiet', '--no-deps', '--only-binary=:all:', '--dest', partial, `miniwob==${VERSION}`);
    const wheel = path.join(partial, `miniwob-${VERSION}-py3-none-any.whl`);
    if (hash('sha256', fs.readFileSync(wheel)) !== SHA256) throw new Error(`${wheel} is not the pinned file`);
    python('zipfile', '--extract', wheel, partial);
    fs.renameSync(partial, folder);
  }
  return path.join(folder, 'miniwob/html');
}

/** A task is then at `/miniwob/NAME.html`. */
export function serveMiniWob(site) {
  const root = fetchPages();
  for (const file of fs.readdirSync(root, { recursive: true })) {
    site.routes[`/${file.replaceAll(path.sep, '/')}`] = (_, response) => {
      response.setHeader('content-type', TYPES[path.extname(file)] ?? 'application/octet-stream');
      response.end(fs.readFileSync(path.join(root, file)));
    };
  }
}
