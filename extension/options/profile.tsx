// The label by which commands and MCP clients tell this browser profile from others.
import type { TargetedEvent, VNode } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import { t } from '../ui/i18n';
import { brand, LONGEST_LABEL, ownLabel, setLabel } from '../ui/profile';
import { Section } from './section';

export function ProfileLabel(): VNode {
  const [typed, setTyped] = useState('');
  const [saved, setSaved] = useState<string>();
  useEffect(() => void ownLabel().then(label => setTyped(early => early || label)), []);
  const save = async ({ currentTarget: { value } }: TargetedEvent<HTMLInputElement>): Promise<void> => {
    await setLabel(value);
    setSaved(value);
  };
  return (
    <Section title={t('profile')} hint={t('profileHint')}>
      <div class="card item">
        <label>
          <strong class="stack">{t('profileLabel')}</strong>
          <span class="hint" role="status">
            {typed === saved && t('saved')}
          </span>
          <input
            aria-label={t('profileLabel')}
            type="text"
            maxLength={LONGEST_LABEL}
            placeholder={brand()}
            value={typed}
            onInput={event => setTyped(event.currentTarget.value)}
            onChange={save}
          />
        </label>
      </div>
    </Section>
  );
}
