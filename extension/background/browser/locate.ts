// Finds an action's target in whichever frame holds it.
import { findPlace } from '../../page/frames';
import type { LocateParams, Locator, Target } from '../../protocol.gen';
import { childFrames, Frame, ifAnswered } from './frames';

export async function locate({ tabId, locator }: LocateParams): Promise<Target | null> {
  if (typeof locator === 'object' && 'element' in locator) {
    const frame = new Frame(tabId, locator.element.documentId);
    await frame.details();
    return locateIn(frame, locator);
  }
  const target = await locateIn(new Frame(tabId), locator);
  if (target || locator === 'focus') return target;
  const inFrames = await Promise.all((await childFrames(tabId)).map(frame => ifAnswered(locateIn(frame, locator))));
  return inFrames.find(Boolean) ?? null;
}

async function locateIn(frame: Frame, locator: Locator): Promise<Target | null> {
  const found = await frame.call('locate', locator);
  if (!found) return null;
  if ('target' in found) return { ...found.target, documentId: frame.documentId ?? '' };
  const child = findPlace(await frame.children(), found.within);
  return child ? locateIn(child.frame, locator) : null;
}
