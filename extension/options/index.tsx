// The options page. The host holds the settings; this page only edits them.
import type { VNode } from 'preact';
import { HostScreen, hostIsAway } from '../ui/host-screen';
import { t } from '../ui/i18n';
import { Logo } from '../ui/icon';
import { mount } from '../ui/mount';
import { SettingsProblem } from '../ui/problem-card';
import { settings, settingsProblem } from '../ui/settings';
import { DeveloperTools } from './developer-tools';
import { Models } from './models';
import { AllowedSites, DefaultMode, StepLimit } from './permissions';
import { ProfileLabel } from './profile';
import { Shortcut } from './shortcut';
import './options.css';

function Options(): VNode {
  const current = !hostIsAway.value && !settingsProblem.value && settings.value;
  return (
    <main class="options">
      <h1>
        <Logo size={28} />
        {t('optionsTitle')}
      </h1>
      {hostIsAway.value ? <HostScreen /> : <SettingsProblem />}
      {current && (
        <>
          <Models settings={current} />
          <DefaultMode settings={current} />
          <AllowedSites settings={current} />
          <StepLimit settings={current} />
          <DeveloperTools settings={current} />
          <ProfileLabel />
          <Shortcut />
        </>
      )}
    </main>
  );
}

mount(t('optionsTitle'), <Options />);
