// Lays out the panel and picks its screen.
import type { VNode } from 'preact';
import { useLayoutEffect, useState } from 'preact/hooks';
import { IconButton } from '../ui/buttons';
import { connection } from '../ui/host';
import { HostScreen, hostIsAway } from '../ui/host-screen';
import { t } from '../ui/i18n';
import { Icon } from '../ui/icon';
import { ProblemCard, SettingsProblem } from '../ui/problem-card';
import { settings, settingsProblem } from '../ui/settings';
import { Composer, focusComposer } from './composer/composer';
import { FirstRun } from './first-run';
import { History, titleOf } from './history';
import { activity, failure, openChat, openName, stopRun } from './state/chats';
import { Suggestions } from './suggestions';
import { Transcript } from './transcript/transcript';
import './panel.css';

export function App(): VNode {
  const [inHistory, setInHistory] = useState(false);
  useLayoutEffect(() => {
    const onKey = (event: KeyboardEvent): void => {
      if (event.key !== 'Escape' || event.isComposing || event.defaultPrevented) return;
      if (document.querySelector('dialog[open]')) return;
      if (inHistory) setInHistory(false);
      else stopRun();
    };
    addEventListener('keydown', onKey);
    return () => removeEventListener('keydown', onKey);
  }, [inHistory]);

  const name = openName.value;
  const open = (chat: string | null): void => {
    openChat(chat);
    setInHistory(false);
    focusComposer();
  };
  if (hostIsAway.value) {
    return (
      <main class="scroll">
        <h1 class="unseen">{t('extensionName')}</h1>
        <HostScreen />
      </main>
    );
  }

  const firstRun = !name && settings.value?.default_provider === null;
  const waiting = activity.value.awaitingApproval.find(chat => chat !== name);
  return (
    <>
      <header class="top">
        {inHistory && <IconButton icon="back" label={t('back')} onClick={() => setInHistory(false)} />}
        <h1>{inHistory ? t('history') : name ? titleOf(name) : t(firstRun ? 'extensionName' : 'newChat')}</h1>
        <IconButton icon="plus" label={t('newChat')} onClick={() => open(null)} />
        <IconButton icon="clock" label={t('history')} onClick={() => setInHistory(!inHistory)} />
        <IconButton icon="settings" label={t('settings')} onClick={() => chrome.runtime.openOptionsPage()} />
      </header>
      <main>
        <div class="banners" aria-live="polite">
          {connection.value.type === 'connecting' && <p class="connecting">{t('connecting')}</p>}
          {waiting && !inHistory && (
            <button type="button" class="banner" onClick={() => open(waiting)}>
              <Icon name="shield" />
              <span class="clip">{t('otherChatWaits', titleOf(waiting))}</span>
              <Icon name="chevron" />
            </button>
          )}
          <SettingsProblem />
        </div>
        {inHistory ? (
          <History onOpen={open} />
        ) : firstRun ? (
          <FirstRun />
        ) : name ? (
          <Transcript key={name} />
        ) : (
          <Suggestions />
        )}
        <div class="banners">
          {failure.value?.cause !== settingsProblem.value?.cause && <ProblemCard problem={failure.value} />}
        </div>
        {!inHistory && !firstRun && <Composer />}
      </main>
    </>
  );
}
