// Builds the extension into dist/, or into SIDECLAW_EXTENSION_DIR.
import fs from 'node:fs';
import path from 'node:path';
import { build } from 'vite';

const root = import.meta.dirname;
const outDir = path.resolve(process.env.SIDECLAW_EXTENSION_DIR ?? path.join(root, 'dist'));
const read = file => fs.readFileSync(path.join(root, file), 'utf8');
const shared = { root, configFile: false, logLevel: 'warn' };
const output = { outDir, target: 'chrome125', emptyOutDir: false };

fs.rmSync(path.join(outDir, 'assets'), { recursive: true, force: true });
await build({
  ...shared,
  build: {
    ...output,
    modulePreload: { polyfill: false },
    rolldownOptions: { input: ['panel', 'options'].map(page => path.join(root, page, 'index.html')) },
  },
});

// A service worker and an injected script must each be one file.
for (const name of ['background', 'page']) {
  const lib = { entry: `${name}/index.ts`, name: `sideclaw_${name}`, formats: ['iife'], fileName: () => `${name}.js` };
  await build({ ...shared, publicDir: false, build: { ...output, lib } });
}

const [, version] = read('../Cargo.toml').match(/^version = "(.+)"$/m);
const manifest = { ...JSON.parse(read('../manifests/extension.chrome.json')), version };
fs.writeFileSync(path.join(outDir, 'manifest.json'), JSON.stringify(manifest, null, 2));
