// A worker that colours code. Grammars are large and their patterns can be slow, so the page
// neither loads nor runs them.
import highlight from 'highlight.js/lib/common';

export interface Job {
  id: number;
  code: string;
  language: string;
}

/** Pieces of the code in order, each with its kind, such as "keyword". */
export type Spans = [kind: string, text: string][];

type Tree = string | { scope?: string; children: Tree[] };

function flatten(tree: Tree, kind: string): Spans {
  if (typeof tree === 'string') return [[kind, tree]];
  return tree.children.flatMap(child => flatten(child, tree.scope?.split(/[.:]/)[0] ?? kind));
}

addEventListener('message', ({ data: { id, code, language } }: MessageEvent<Job>) => {
  // The public result is HTML; the tree behind it spares the page from parsing any.
  const emitter = highlight.getLanguage(language) && highlight.highlight(code, { language })._emitter;
  postMessage({ id, spans: flatten(emitter ? (emitter as unknown as { root: Tree }).root : code, '') });
});
