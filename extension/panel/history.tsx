// Every chat, newest first, to open or delete.
import type { VNode } from 'preact';
import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import { IconButton } from '../ui/buttons';
import { Confirm } from '../ui/confirm';
import { formatMoment } from '../ui/format';
import { request } from '../ui/host';
import { t } from '../ui/i18n';
import { Icon } from '../ui/icon';
import { activity, attempt, chats, openName, readChats } from './state/chats';

const PAGE = 100;

export function titleOf(name: string): string {
  return chats.value?.find(chat => chat.name === name)?.title || t('untitledChat');
}

export function History({ onOpen }: { onOpen: (name: string) => void }): VNode {
  const [limit, setLimit] = useState(PAGE);
  const [doomed, setDoomed] = useState<string>();
  const list = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => {
    list.current?.focus();
    void readChats();
  }, []);

  const all = chats.value;
  const { running, awaitingApproval } = activity.value;
  const remove = (chat: string): void => {
    setDoomed(undefined);
    list.current?.focus();
    void attempt(request('chat.delete', { chat }));
  };
  return (
    <div class="scroll history" ref={list} tabIndex={-1}>
      {all?.length === 0 && <p class="nothing">{t('historyEmpty')}</p>}
      <ul>
        {all?.slice(0, limit).map(({ name, title, updated }) => (
          <li key={name}>
            <button type="button" class="stack" aria-current={name === openName.value} onClick={() => onOpen(name)}>
              <span class="clip">{title || t('untitledChat')}</span>
              {awaitingApproval.includes(name) ? (
                <span class="mark waiting">
                  <Icon name="shield" />
                  {t('needsApproval')}
                </span>
              ) : running.includes(name) ? (
                <span class="mark">
                  <Icon name="spinner" />
                  {t('running')}
                </span>
              ) : (
                <span class="mark">{formatMoment(updated)}</span>
              )}
            </button>
            <IconButton icon="trash" label={t('deleteChat', title)} onClick={() => setDoomed(name)} />
          </li>
        ))}
      </ul>
      {all && all.length > limit && (
        <button type="button" class="button quiet" onClick={() => setLimit(limit + PAGE)}>
          {t('olderChats')}
        </button>
      )}
      {doomed && (
        <Confirm
          question={t('deleteChatQuestion', titleOf(doomed))}
          verb={t('delete')}
          onConfirm={() => remove(doomed)}
          onCancel={() => setDoomed(undefined)}
        />
      )}
    </div>
  );
}
