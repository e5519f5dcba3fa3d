// What the user said, with what they sent along.
import type { VNode } from 'preact';
import type { UserMessage } from '../../protocol.gen';
import { t } from '../../ui/i18n';
import { Icon } from '../../ui/icon';
import { LongText } from '../../ui/long-text';

export function UserMessageView({ message: { text, page } }: { message: UserMessage }): VNode {
  return (
    <article class="user" aria-label={t('you')}>
      <div class="bubble">
        {page.selection && <blockquote dir="auto">{page.selection.slice(0, 300)}</blockquote>}
        <LongText text={text} />
      </div>
      {page.mentions.map(tab => (
        <span class="mark" key={tab.tabId} title={tab.url}>
          <Icon name="at" />
          <span class="clip">{tab.title}</span>
        </span>
      ))}
    </article>
  );
}

export function QueuedMessage({ text }: { text: string }): VNode {
  return (
    <div class="user queued">
      <div class="bubble">
        <LongText text={text} />
      </div>
      <span class="mark">
        <Icon name="clock" />
        {t('queued')}
      </span>
    </div>
  );
}
