// A reply of any length, streaming or whole. It grows by one step a frame, so no frame is long.
import type { VNode } from 'preact';
import { useEffect, useMemo, useState } from 'preact/hooks';
import { ShowMore } from '../long-text';
import { blocks } from './block';
import { BlockSplitter } from './blocks';
import { Definitions } from './inline';
import './markdown.css';

const STEP = 2000;
/** How many characters are drawn before the reader is asked whether to go on. */
const PART = 100_000;

export function Markdown({ text, streaming }: { text: string; streaming: boolean }): VNode {
  const [splitter] = useState(() => new BlockSplitter());
  const [limit, setLimit] = useState(PART);
  const [drawn, setDrawn] = useState(STEP);
  const wanted = Math.min(text.length, limit);
  const behind = drawn < wanted;
  useEffect(() => {
    if (behind) setDrawn(Math.min(drawn + STEP, limit));
  }, [behind, drawn]);

  const shown = text.slice(0, drawn);
  const unfinished = streaming || drawn < text.length;
  const tokens = useMemo(() => splitter.split(shown, unfinished), [shown, unfinished]);
  const definitions = tokens.filter(token => token.type === 'def');
  const links = useMemo(
    () => Object.fromEntries(definitions.map(definition => [definition.tag, definition])),
    [definitions.map(definition => definition.raw).join()],
  );
  return (
    <div class="markdown">
      <Definitions.Provider value={links}>{useMemo(() => blocks(tokens), [tokens])}</Definitions.Provider>
      {!behind && <ShowMore left={text.length - limit} onClick={() => setLimit(limit + PART)} />}
    </div>
  );
}
