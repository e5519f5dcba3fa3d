// Where the user writes: the text box, what goes with the message, and Send or Stop.
import { createRef, type TargetedInputEvent, type VNode } from 'preact';
import { useLayoutEffect } from 'preact/hooks';
import { IconButton } from '../../ui/buttons';
import { t } from '../../ui/i18n';
import { Icon } from '../../ui/icon';
import { running, stopRun } from '../state/chats';
import { hasDraft, pastes, sendDraft, text } from '../state/draft';
import { pageTab } from '../state/page';
import { ContextChips } from './context-chips';
import { useMentionPicker } from './mention-picker';
import { ModeChip, ModelChip, SiteChip } from './setting-chips';
import './composer.css';

/** A longer paste is probably someone else's text. It becomes a chip, and names no site for the scope. */
const LONGEST_PASTE = 1000;

const box = createRef<HTMLTextAreaElement>();

export function focusComposer(): void {
  box.current?.focus();
}

export function Composer(): VNode {
  const picker = useMentionPicker(box);
  useLayoutEffect(focusComposer, []);

  const onKeyDown = (event: KeyboardEvent): void => {
    // While an input method composes, Enter and the arrows are its own.
    if (event.isComposing) return;
    if (picker.takeKey(event.key)) {
      event.preventDefault();
    } else if (event.key === 'Enter' && !event.shiftKey) {
      event.preventDefault();
      void sendDraft();
    }
  };
  const onBeforeInput = (event: TargetedInputEvent<HTMLTextAreaElement>): void => {
    if (!event.data || event.data.length <= LONGEST_PASTE) return;
    event.preventDefault();
    pastes.value = [...pastes.value, event.data];
  };
  const act = (action: () => unknown) => (): void => {
    action();
    focusComposer();
  };

  return (
    <div class="composer">
      <div class="composer-box">
        {picker.list}
        <ContextChips onRemoved={focusComposer} />
        <textarea
          ref={box}
          rows={1}
          dir="auto"
          aria-label={t('message')}
          placeholder={t(running.value ? 'placeholderRunning' : pageTab.value ? 'placeholderPage' : 'placeholder')}
          value={text.value}
          onKeyDown={onKeyDown}
          onBeforeInput={onBeforeInput}
          onInput={event => {
            text.value = event.currentTarget.value;
            picker.update();
          }}
          onBlur={picker.close}
          {...picker.attributes}
        />
        <div class="composer-row">
          <IconButton icon="at" label={t('mentionTab')} onClick={picker.start} />
          <ModelChip />
          {running.value && (
            <button
              type="button"
              class="round stop"
              aria-label={t('stop')}
              title={t('stopHint')}
              onClick={act(stopRun)}
            >
              <Icon name="stop" />
            </button>
          )}
          {(!running.value || hasDraft.value) && (
            <button
              type="button"
              class="round"
              aria-label={t('send')}
              title={t('send')}
              disabled={!hasDraft.value}
              onClick={act(sendDraft)}
            >
              <Icon name="send" />
            </button>
          )}
        </div>
      </div>
      <div class="composer-row under">
        <ModeChip />
        <SiteChip />
      </div>
    </div>
  );
}
