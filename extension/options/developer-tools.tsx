// The switch that gives the agent scripts, requests, the console and the network log.
import type { VNode } from 'preact';
import type { Settings } from '../protocol.gen';
import { t } from '../ui/i18n';
import { changeSettings } from '../ui/settings';
import { useAction } from '../ui/use-action';
import { Section } from './section';

export function DeveloperTools({ settings }: { settings: Settings }): VNode {
  const { problem, run } = useAction();
  return (
    <Section title={t('developerTools')} hint={t('developerToolsHint')} problem={problem}>
      <div class="card item">
        <label>
          <input
            type="checkbox"
            checked={settings.developer_tools}
            onChange={({ currentTarget: { checked } }) =>
              run(() => changeSettings({ type: 'developerTools', enabled: checked }))
            }
          />
          <span class="stack">
            <strong>{t('developerToolsAllow')}</strong>
            <span class="hint">{t('developerToolsAllowHint')}</span>
          </span>
        </label>
      </div>
    </Section>
  );
}
