// A problem as the user meets it: a heading for its kind, the cause, and the next step.
import type { ComponentChildren, VNode } from 'preact';
import type { Problem, ProblemKind } from '../protocol.gen';
import { type MessageKey, t } from './i18n';
import { Icon } from './icon';
import { readSettings, settingsProblem } from './settings';

const HEADINGS: Partial<Record<ProblemKind, MessageKey>> = {
  auth: 'problemAuth',
  settings: 'problemSettings',
  unreachable: 'problemUnreachable',
  provider: 'problemProvider',
  contextFull: 'problemContextFull',
  download: 'problemDownload',
  worker: 'problemWorker',
};

interface Props {
  problem: Problem | undefined;
  /** One from the past is not announced. */
  past?: boolean;
  /** Buttons that help. */
  children?: ComponentChildren;
}

export function ProblemCard({ problem, past, children }: Props): VNode | null {
  if (!problem) return null;
  return (
    <div class="problem" role={past ? undefined : 'alert'}>
      <Icon name="alert" />
      <div>
        <strong>{t(HEADINGS[problem.kind] ?? 'problemOther')}</strong>
        <p>{problem.cause}</p>
        <p class="muted">{problem.nextStep}</p>
        {children && <div class="actions">{children}</div>}
      </div>
    </div>
  );
}

export function SettingsProblem(): VNode {
  return (
    <ProblemCard problem={settingsProblem.value}>
      <button type="button" class="button" onClick={readSettings}>
        {t('checkAgain')}
      </button>
    </ProblemCard>
  );
}
