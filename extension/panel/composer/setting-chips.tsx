// The settings that belong beside the text box: the model, the mode, and trust in this site.
import type { VNode } from 'preact';
import type { ChangeSettingsParams } from '../../protocol.gen';
import { t } from '../../ui/i18n';
import { changeSettings, LOCAL, localModel, MODES, settings } from '../../ui/settings';
import { attempt } from '../state/chats';
import { activeTab, siteOf } from '../state/page';
import { MenuChip, type MenuItem } from './menu-chip';

const change = (params: ChangeSettingsParams) => (): unknown => attempt(changeSettings(params));

export function ModelChip(): VNode | null {
  if (!settings.value) return null;
  const { providers, default_provider } = settings.value;
  const current = default_provider ?? LOCAL;
  const item = (name: string, look: Omit<MenuItem, 'choose'>): MenuItem => ({
    ...look,
    checked: name === current,
    choose: change({ type: 'defaultProvider', name }),
  });
  const local = localModel.value && 'name' in localModel.value ? localModel.value.name : t('localModel');
  const items: MenuItem[] = [
    ...Object.entries(providers).map(([name, { model }]) => item(name, { icon: 'key', label: model, hint: name })),
    item(LOCAL, { icon: 'computer', label: local, hint: t('onThisComputer') }),
    { icon: 'settings', label: t('manageModels'), choose: () => chrome.runtime.openOptionsPage() },
  ];
  const label = items.find(({ checked }) => checked)?.label ?? current;
  return <MenuChip name={t('modelIs', label)} label={label} items={items} />;
}

export function ModeChip(): VNode | null {
  const items = MODES.map(({ mode, icon, label, hint }) => ({
    icon,
    label: t(label),
    hint: t(hint),
    checked: mode === settings.value?.mode,
    choose: change({ type: 'mode', mode }),
  }));
  const current = items.find(({ checked }) => checked);
  return current ? (
    <MenuChip name={t('modeIs', current.label)} icon={current.icon} label={current.label} items={items} />
  ) : null;
}

export function SiteChip(): VNode | null {
  const site = activeTab.value && siteOf(activeTab.value.url);
  if (!site || !settings.value) return null;
  const grant = settings.value.always_allow.find(allowed => `.${site}`.endsWith(`.${allowed}`));
  const items: MenuItem[] = [
    {
      icon: 'globe',
      label: t('siteFollowsMode'),
      hint: t('siteFollowsModeHint'),
      checked: !grant,
      choose: change({ type: 'alwaysAllow', site: grant ?? site, allowed: false }),
    },
    {
      icon: 'bolt',
      label: t('answerAlways'),
      hint: t('siteAlwaysHint'),
      checked: Boolean(grant),
      choose: change({ type: 'alwaysAllow', site: grant ?? site, allowed: true }),
    },
  ];
  return (
    <MenuChip
      name={t(grant ? 'siteIsAllowed' : 'siteIs', site)}
      icon={grant ? 'bolt' : 'globe'}
      label={site}
      items={items}
    />
  );
}
