// What a page shows in place of its content while there is no host to talk to.
import { computed } from '@preact/signals';
import type { VNode } from 'preact';
import { CopyButton } from './buttons';
import { connection, startHost } from './host';
import { t } from './i18n';
import { Logo } from './icon';
import { ProblemCard } from './problem-card';

const INSTALL = navigator.userAgent.includes('Windows') ? 'installer\\install.ps1' : 'installer/install.sh';

export const hostIsAway = computed(() => !['up', 'connecting'].includes(connection.value.type));

export function HostScreen(): VNode {
  const state = connection.value;
  const missing = state.type === 'missing';
  return (
    <section class="screen">
      <Logo size={44} />
      <h2>{t(missing ? 'hostMissing' : state.type === 'failed' ? 'hostFailed' : 'hostStopped')}</h2>
      {state.type === 'stopped' && <p class="lead">{t('hostStoppedHint')}</p>}
      {state.type === 'failed' && <ProblemCard problem={state.problem} />}
      {missing && (
        <>
          <p class="lead">{t('hostMissingHint')}</p>
          <div class="command">
            <code>{INSTALL}</code>
            <CopyButton text={INSTALL} label={t('copyCommand')} />
          </div>
        </>
      )}
      <button type="button" class="button primary" onClick={startHost}>
        {t(missing ? 'checkAgain' : 'hostStart')}
      </button>
      {missing && state.detail && <p class="hint">{t('hostMissingDetail', state.detail)}</p>}
    </section>
  );
}
