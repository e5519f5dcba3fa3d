// An empty chat: a few things worth asking, fitted to what is beside the panel.
import type { VNode } from 'preact';
import { type MessageKey, t } from '../ui/i18n';
import { Icon, type IconName, Logo } from '../ui/icon';
import { focusComposer } from './composer/composer';
import { text } from './state/draft';
import { pageTab, selection } from './state/page';

type Suggestion = [IconName, MessageKey];

const FOR_SELECTION: Suggestion[] = [
  ['quote', 'suggestExplain'],
  ['pencil', 'suggestRewrite'],
  ['page', 'suggestSummary'],
];
const FOR_PAGE: Suggestion[] = [
  ['page', 'suggestSummary'],
  ['table', 'suggestTable'],
  ['keyboard', 'suggestForm'],
];
const FOR_NO_PAGE: Suggestion[] = [
  ['tabs', 'suggestTabs'],
  ['folder', 'suggestFiles'],
  ['spark', 'suggestAbilities'],
];

export function Suggestions(): VNode {
  const suggestions = selection.value ? FOR_SELECTION : pageTab.value ? FOR_PAGE : FOR_NO_PAGE;
  const use = (key: MessageKey): void => {
    text.value = text.value.trim() ? `${text.value.trimEnd()} ${t(key)}` : t(key);
    focusComposer();
  };
  return (
    <div class="scroll">
      <section class="screen">
        <Logo size={44} />
        <h2>{t('emptyTitle')}</h2>
        <p class="lead">{t('emptyHint')}</p>
        <div class="suggestions">
          {suggestions.map(([icon, key]) => (
            <button type="button" key={key} onClick={() => use(key)}>
              <Icon name={icon} />
              {t(key)}
            </button>
          ))}
        </div>
      </section>
    </div>
  );
}
