// Finds a server's processes and weighs them.
import { execFileSync } from 'node:child_process';
import path from 'node:path';
import { round, sum } from './numbers.mjs';

/** These processes and all that they started. */
export function familyOf(pids) {
  const processes = execFileSync('ps', ['-axo', 'pid=,ppid=,rss=,comm='], { encoding: 'utf8' })
    .trim()
    .split('\n')
    .map(line => line.trim().split(/\s+/))
    .map(([pid, parent, kb, name]) => ({ pid: +pid, parent: +parent, kb: +kb, name: path.basename(name) }));
  const family = new Set(processes.filter(({ pid }) => pids.includes(pid)));
  for (const { pid } of family) for (const child of processes) if (child.parent === pid) family.add(child);
  return [...family];
}

export const residentMb = pids => round(sum(familyOf(pids).map(({ kb }) => kb)) / 1024);
