// The last model of the catalogue, which is small enough for tests.
import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';

export const SMALL_MODEL = 'SmolLM2-360M-Instruct';

/** Selects it and asks a first question, which downloads it if it is not in the cache. */
export async function useSmallModel(sideclaw, question = 'Hello') {
  fs.mkdirSync(sideclaw.home, { recursive: true });
  fs.writeFileSync(path.join(sideclaw.home, 'config.toml'), `local_model = "${SMALL_MODEL}"\n`);
  const answer = await sideclaw.try(['ask', question]);
  if (answer.code !== 0) throw new Error(answer.stderr);
  return answer;
}

export function smallModelFile({ env }) {
  const cache = path.join(env.HF_HOME, 'hub');
  const snapshots = path.join(cache, `models--HuggingFaceTB--${SMALL_MODEL}`, 'snapshots');
  const files = fs.readdirSync(snapshots).map(commit => path.join(snapshots, commit, `${SMALL_MODEL}-Q8_0.gguf`));
  return files.find(fs.existsSync);
}

/** In a container an orphan may never be reaped, so a zombie counts as gone. */
export function isRunning(pid) {
  if (process.platform !== 'linux') return spawnSync('ps', ['-p', String(pid)]).status === 0;
  try {
    return !/^State:\s+Z/m.test(fs.readFileSync(`/proc/${pid}/status`, 'utf8'));
  } catch {
    return false;
  }
}
