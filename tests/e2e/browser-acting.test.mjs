// Runs the same action tests headless, and in a background tab of a real window on a scaled display.
import { afterEach, beforeAll, describe, expect } from 'vitest';
import { useBrowserRig } from '../testkit/browser-rig.mjs';
import { HAS_XVFB, startHeaded } from '../testkit/headed.mjs';
import { clicksAndTyping } from './acting/clicks-and-typing.mjs';
import { forms } from './acting/forms.mjs';
import { gestures, pointerGestures } from './acting/gestures.mjs';
import { libraries } from './acting/libraries.mjs';
import { mishaps } from './acting/mishaps.mjs';
import { waiting } from './acting/waiting.mjs';

const SUITES = [clicksAndTyping, forms, gestures, pointerGestures, libraries, mishaps, waiting];

describe('headless', () => {
  const rig = useBrowserRig();
  rig.displayScale = 1;
  rig.zoomOut = () => rig.context.serviceWorkers()[0].evaluate(tabId => chrome.tabs.setZoom(tabId, 0.9), rig.tabId);
  // Without a listener, Playwright dismisses every dialog.
  beforeAll(() => void rig.context.on('dialog', () => {}));
  for (const suite of SUITES) suite(rig);
});

describe.runIf(HAS_XVFB)('headed, in a background tab', () => {
  const rig = useBrowserRig(sideclaw => startHeaded(sideclaw, { flags: ['--force-device-scale-factor=1.25'] }));
  rig.displayScale = 1.25;
  let front;
  beforeAll(async () => {
    front = await rig.open('Front');
  });
  afterEach(async () => expect(await rig.tool('tabs_list')).toMatch(new RegExp(`Tab ${front}:.*\\(active`)));
  for (const suite of SUITES) suite(rig);
  describe("beside another extension's frame", () => pointerGestures(rig, 'intruded.test'));
});
