// Asks once more before something is removed for good. The safe answer has the focus.
import type { VNode } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';
import { t } from './i18n';

interface Props {
  question: string;
  verb: string;
  onConfirm: () => void;
  onCancel: () => void;
}

export function Confirm({ question, verb, onConfirm, onCancel }: Props): VNode {
  const dialog = useRef<HTMLDialogElement>(null);
  useLayoutEffect(() => dialog.current?.showModal(), []);
  return (
    <dialog
      class="confirm"
      ref={dialog}
      aria-label={question}
      onClose={event => (event.currentTarget.returnValue ? onConfirm() : onCancel())}
    >
      <form method="dialog">
        <p>{question}</p>
        <div class="actions">
          <button type="submit" class="button" value="">
            {t('cancel')}
          </button>
          <button type="submit" class="button danger" value="confirmed">
            {verb}
          </button>
        </div>
      </form>
    </dialog>
  );
}
