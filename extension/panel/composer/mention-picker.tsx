// The list of tabs that opens at "@". The focus stays in the text box, which passes its keys here.
import type { RefObject, VNode } from 'preact';
import { useLayoutEffect, useState } from 'preact/hooks';
import type { Tab } from '../../protocol.gen';
import { t } from '../../ui/i18n';
import { Icon } from '../../ui/icon';
import { mentions, text } from '../state/draft';
import { activeTab, pageTab, restorePage, siteOf, webTabs } from '../state/page';

const MOST_LISTED = 50;
const LIST_ID = 'mention-list';
const CHOSEN_ID = 'mention-chosen';

interface Picker {
  list: VNode | false;
  attributes: Record<string, string | undefined>;
  start: () => void;
  update: () => void;
  close: () => void;
  /** Returns whether the key was the picker's. */
  takeKey: (key: string) => boolean;
}

export function useMentionPicker(box: RefObject<HTMLTextAreaElement | null>): Picker {
  const [query, setQuery] = useState<{ words: string; end: number }>();
  const [tabs, setTabs] = useState<Tab[]>();
  const [index, setIndex] = useState(0);
  useLayoutEffect(() => void document.getElementById(CHOSEN_ID)?.scrollIntoView({ block: 'nearest' }), [index]);

  const present = [pageTab.value, ...mentions.value].map(tab => tab?.tabId);
  const matches = (tab: Tab): boolean =>
    `${tab.title} ${tab.url}`.toLowerCase().includes(query?.words.toLowerCase() ?? '');
  const found =
    query && tabs ? tabs.filter(tab => !present.includes(tab.tabId) && matches(tab)).slice(0, MOST_LISTED) : [];

  const close = (): void => {
    setQuery(undefined);
    setTabs(undefined);
  };
  const update = (): void => {
    const end = box.current?.selectionStart ?? 0;
    const words = /(?:^|\s)@([^\s@]*)$/.exec(text.value.slice(0, end))?.[1];
    if (words === undefined) {
      close();
      return;
    }
    if (!tabs) void webTabs({}).then(setTabs);
    setQuery({ words, end });
    setIndex(0);
  };
  const replace = (inserted: string, start: number, end: number): void => {
    if (!box.current) return;
    box.current.focus();
    box.current.setRangeText(inserted, start, end, 'end');
    text.value = box.current.value;
    update();
  };
  const start = (): void => {
    const caret = box.current?.selectionEnd ?? 0;
    replace(/\S/.test(text.value[caret - 1] ?? '') ? ' @' : '@', caret, caret);
  };
  // The title stays out of the text: a page writes it, and the host trusts what the user typed.
  const pick = (tab: Tab): void => {
    if (!query) return;
    if (tab.tabId === activeTab.value?.tabId) restorePage();
    else mentions.value = [...mentions.value, tab];
    replace('', query.end - query.words.length - 1, query.end);
  };
  const takeKey = (key: string): boolean => {
    const chosen = found[index];
    if (query && key === 'Escape') close();
    else if (!chosen) return false;
    else if (key === 'ArrowDown') setIndex((index + 1) % found.length);
    else if (key === 'ArrowUp') setIndex((index + found.length - 1) % found.length);
    else if (key === 'Enter' || key === 'Tab') pick(chosen);
    else return false;
    return true;
  };

  const list =
    found.length > 0 ? (
      <div class="menu" id={LIST_ID} role="listbox" aria-label={t('mentionTab')}>
        {found.map((tab, position) => (
          <button
            type="button"
            role="option"
            key={tab.tabId}
            id={position === index ? CHOSEN_ID : undefined}
            aria-selected={position === index}
            onMouseDown={event => event.preventDefault()}
            onClick={() => pick(tab)}
          >
            <Icon name="page" />
            <span class="stack">
              <span class="clip">{tab.title}</span>
              <span class="hint clip">{siteOf(tab.url)}</span>
            </span>
          </button>
        ))}
      </div>
    ) : (
      Boolean(query && tabs) && (
        <p class="menu nothing" role="status">
          {t('noTabMatches')}
        </p>
      )
    );
  const attributes = found.length ? { 'aria-controls': LIST_ID, 'aria-activedescendant': CHOSEN_ID } : {};
  return { list, attributes: { 'aria-autocomplete': 'list', ...attributes }, start, update, close, takeKey };
}
