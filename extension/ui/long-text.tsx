// Text of any length, a part at a time: laying out megabytes at once would freeze the page.
import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import { formatNumber } from './format';
import { t } from './i18n';

const FIRST_PART = 2000;
const NEXT_PART = 50_000;

export function LongText({ text, first = FIRST_PART }: { text: string; first?: number | undefined }): VNode {
  const [limit, setLimit] = useState(first);
  return (
    <>
      <div class="long-text" dir="auto">
        {text.slice(0, limit)}
      </div>
      <ShowMore left={text.length - limit} onClick={() => setLimit(limit + NEXT_PART)} />
    </>
  );
}

export function ShowMore({ left, onClick }: { left: number; onClick: () => void }): VNode | null {
  if (left <= 0) return null;
  return (
    <button type="button" class="link-button" onClick={onClick}>
      {t('showMore', formatNumber(left))}
    </button>
  );
}
