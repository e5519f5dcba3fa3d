// Code that can be copied. It shows at once, and gets its colours when the highlighter answers.
import type { VNode } from 'preact';
import { useEffect, useMemo, useState } from 'preact/hooks';
import { CopyButton } from '../buttons';
import { t } from '../i18n';
import type { Job, Spans } from './highlighter';

const MOST_COLOURED = 20_000;

const jobs = new Map<number, (spans: Spans) => void>();
let lastId = 0;
let worker: Worker | undefined;

function colour(code: string, language: string): Promise<Spans> {
  if (!worker) {
    worker = new Worker(new URL('./highlighter.ts', import.meta.url), { type: 'module' });
    worker.onmessage = ({ data }: MessageEvent<{ id: number; spans: Spans }>) => {
      jobs.get(data.id)?.(data.spans);
      jobs.delete(data.id);
    };
  }
  const id = ++lastId;
  worker.postMessage({ id, code, language } satisfies Job);
  return new Promise(resolve => jobs.set(id, resolve));
}

export function CodeBlock({ code, language }: { code: string; language: string }): VNode {
  const [coloured, setColoured] = useState<{ code: string; spans: Spans }>({ code: '', spans: [] });
  const wanted = language ? code.slice(0, MOST_COLOURED) : '';
  const stale = wanted !== coloured.code;
  // One job at a time: text that streams in meanwhile waits for the next.
  useEffect(() => {
    if (stale) void colour(wanted, language).then(spans => setColoured({ code: wanted, spans }));
  }, [stale, coloured]);

  const spans = useMemo(
    () => (
      <span>
        {coloured.spans.map(([kind, text], index) =>
          kind ? (
            <span key={index} class={`code-${kind}`}>
              {text}
            </span>
          ) : (
            text
          ),
        )}
      </span>
    ),
    [coloured],
  );
  const fits = code.startsWith(coloured.code);
  return (
    <div class="code-block">
      <div class="code-head">
        <span>{language.slice(0, 30)}</span>
        <CopyButton text={code} label={t('copyCode')} />
      </div>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: long lines must scroll by keyboard. */}
      <pre tabIndex={0}>
        <code>
          {fits && spans}
          {fits ? code.slice(coloured.code.length) : code}
        </code>
      </pre>
    </div>
  );
}
