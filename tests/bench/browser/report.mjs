// Prints the figures, and last the ratios against the best peer.
import { median, round, sum } from './numbers.mjs';

const CONTROLS_PERCENT = 99;
const WORDS_PERCENT = 96;
/** A peer's mode with fewer of the words lists controls only, which is another job. */
const WITH_TEXT_PERCENT = 80;

/** The label, the figure, and how many times better than the best peer it is meant to be. */
const TARGETS = [
  ['snapshot (ms)', 'medianMs', 4],
  ['snapshot of the largest page (ms)', 'largestMs', 5],
  ["snapshot tokens, with the page's text", 'medianTokens', 2],
  ['click (ms)', 'clickMs', 2],
  ['type (ms)', 'typeMs', 2],
  ['ten fields and submit (ms)', 'fillAndSubmitMs', 2],
  ['screenshot (ms)', 'screenshotMs', 1],
  ['tool list tokens', 'toolTokens', 1],
  ['memory after the pages (MB)', 'rssAtEndMb', 3],
];

export function printTables(servers) {
  const overview = {};
  const reading = {};
  for (const [name, { form: { samples, ...form } = {}, snapshots = [], ...rest }] of Object.entries(servers)) {
    overview[name] = { ...rest, ...form };
    for (const [mode, rows] of groupByMode(snapshots)) reading[`${name} ${mode}`] = summarize(rows);
  }
  console.table(overview);
  if (Object.keys(reading).length) console.table(reading);
  if (servers.sideclaw?.form && Object.keys(servers).length > 1) console.table(ratios(overview, reading));
}

function groupByMode(snapshots) {
  const modes = new Set(snapshots.map(({ mode }) => mode));
  return [...modes].map(mode => [mode, snapshots.filter(row => row.mode === mode)]);
}

function summarize(all) {
  const rows = all.filter(row => !row.error);
  const column = key => rows.map(row => row[key]);
  return {
    failedPages: all.length - rows.length,
    medianMs: round(median(column('medianMs'))),
    firstMs: round(median(column('firstMs'))),
    largestMs: all.toSorted((a, b) => b.bytes - a.bytes)[0].medianMs,
    totalMs: round(sum(column('medianMs'))),
    loadAndReadMs: round(median(column('loadAndReadMs'))),
    medianTokens: median(column('tokens')),
    totalTokens: sum(column('tokens')),
    controlsPercent: round((100 * sum(column('controlsFound'))) / sum(column('controls'))),
    wordsPercent: round((100 * sum(column('wordsFound'))) / sum(column('words'))),
  };
}

function ratios(overview, reading) {
  const table = {};
  const entries = [...Object.entries(overview), ...Object.entries(reading)];
  for (const [label, key, target] of TARGETS) {
    const comparable = row => row[key] > 0 && (key !== 'medianTokens' || row.wordsPercent >= WITH_TEXT_PERCENT);
    const ranked = entries.filter(([, row]) => comparable(row)).toSorted(([, a], [, b]) => a[key] - b[key]);
    const ours = ranked.find(([name]) => name.startsWith('sideclaw'))?.[1];
    const [peer, best] = ranked.find(([name]) => !name.startsWith('sideclaw')) ?? [];
    if (!ours || !best) continue;
    const ratio = best[key] / ours[key];
    const covers =
      key !== 'medianTokens' || (ours.controlsPercent >= CONTROLS_PERCENT && ours.wordsPercent >= WORDS_PERCENT);
    const met = ratio >= target && covers && !ours.failedPages;
    table[label] = { sideclaw: ours[key], best: best[key], peer, ratio: Math.floor(ratio * 100) / 100, target, met };
  }
  return table;
}
