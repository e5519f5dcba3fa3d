// Finds an action's target in whichever frame holds it.
import { findPlace } from '../../page/frames';
import { ProblemError } from '../../problem';
import type { FocusState, LocateAllParams, LocateParams, Locator, Target } from '../../protocol.gen';
import { childFrames, Frame, ifAnswered } from './frames';

/** `locator` is the one that applies inside the target's own frame. */
type Found = { target: Target; locator: Locator };

export async function locate({ tabId, locator }: LocateParams): Promise<Target | null> {
  const [target = null] = await locateAll({ tabId, locators: [locator] });
  return target;
}

export async function locateAll({ tabId, locators }: LocateAllParams): Promise<(Target | null)[]> {
  const [documentId, ...others] = new Set(locators.map(documentOf));
  if (others.length) return Promise.all(locators.map(locator => locate({ tabId, locator })));
  const frame = new Frame(tabId, documentId);
  const [, found] = await Promise.all([documentId && frame.details(), locateIn(frame, locators)]);
  return Promise.all(locators.map((locator, index) => found[index]?.target ?? inChildFrames(tabId, locator)));
}

/** For a target that was found by its place or by having the focus. */
export async function confirmPlace(tabId: number, locator: Locator, target: Target): Promise<Locator> {
  const [now] = await locateIn(new Frame(tabId), [locator]);
  const traits = ['documentId', 'element', 'role', 'name', 'link', 'clickSubmitsTo', 'enterSubmitsTo'] as const;
  if (now && traits.every(trait => now.target[trait] === target[trait])) return now.locator;
  const cause = `Something else ${locator === 'keyboard' ? 'has the focus' : 'is at that point'} now, so nothing was done.`;
  throw new ProblemError('page', cause, 'Look at the page again.');
}

export async function focusedFrame(tabId: number): Promise<Frame> {
  return new Frame(tabId, (await locate({ tabId, locator: 'keyboard' }))?.documentId);
}

export async function focusState({ tabId }: { tabId: number }): Promise<FocusState> {
  return (await focusedFrame(tabId)).call('focusState');
}

function documentOf(locator: Locator): string | undefined {
  return typeof locator === 'object' && 'element' in locator ? locator.element.documentId : undefined;
}

async function inChildFrames(tabId: number, locator: Locator): Promise<Target | null> {
  if (typeof locator !== 'object' || !('selector' in locator)) return null;
  const found = await Promise.all((await childFrames(tabId)).map(frame => ifAnswered(locateIn(frame, [locator]))));
  return found.flat().find(Boolean)?.target ?? null;
}

async function locateIn(frame: Frame, locators: Locator[]): Promise<(Found | null)[]> {
  const answers = (await frame.call('locateEach', locators)).map(async found => {
    if (!found) return null;
    if ('target' in found) return { ...found, target: { ...found.target, documentId: frame.documentId ?? '' } };
    const child = findPlace(await frame.children(), found.within);
    return (child && (await locateIn(child.frame, [found.locator]))[0]) ?? null;
  });
  return Promise.all(answers);
}
