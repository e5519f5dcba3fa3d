// One try at bringing the pointer to a target, and at clicking or hovering there.
import type { Aim, AimOptions } from '../../page/aim';
import { ProblemError } from '../../problem';
import type { Attempt, ClickParams, MouseButton, Obstacle, Point, Target } from '../../protocol.gen';
import { type Action, act, SUGGESTIONS_MS } from './action';
import type { Frame } from './frames';
import type { Spot } from './input';
import { confirmPlace } from './locate';

export function click({ tabId, target, button, scrollIntoView, force }: ClickParams): Promise<Attempt> {
  return act(tabId, target, async action => {
    const spot = await approach(action, target, { scrollIntoView, force, button });
    if ('blocked' in spot) return spot;
    await action.step(action.input.click(spot, button, 1));
    return afterPress(action);
  });
}

export async function clickAt(
  action: Action,
  target: Target,
  { point, button, count, settle }: { point: Point; button: MouseButton; count: number; settle: boolean },
): Promise<Attempt> {
  const locator = await confirmPlace(action.frame.tabId, { point }, target);
  const inFrame = typeof locator === 'object' && 'point' in locator ? locator.point : point;
  const aim = await action.frame.call('aimAt', inFrame, button);
  if ('obstacle' in aim) return { blocked: aim.obstacle };
  if (!(await action.inputFlows(aim.mayDropInput)) || !(await action.pointerArrives(point)))
    return giveUp(action, 'moving');
  await action.step(action.input.click({ inTab: point, inFrame }, button, count));
  return afterPress(action, settle && target.role === 'combobox' ? SUGGESTIONS_MS : 0);
}

export async function hover(action: Action, target: Target): Promise<Attempt> {
  const spot = await approach(action, target, { scrollIntoView: true, evenIfDisabled: true });
  if ('blocked' in spot) return spot;
  await action.step(action.whileDrawing(() => action.input.move(spot)));
  if (!action.interrupted && !(await action.frame.call('saw', 'pointermove'))) return giveUp(action, 'moving');
  return { done: (await action.finish()).changes };
}

/** Finds where the pointer reaches the target, and starts watching for it there. */
export async function approach(
  action: Action,
  target: Target,
  options: AimOptions,
): Promise<Spot | { blocked: Obstacle }> {
  const inFrame = await action.frame.call('aim', target, options);
  if ('obstacle' in inFrame) return { blocked: inFrame.obstacle };
  const inTab = await aimOutwards(action, inFrame.point);
  if ('obstacle' in inTab) return giveUp(action, inTab.obstacle);
  if (!(await action.inputFlows(inFrame.mayDropInput)) || !(await action.pointerArrives(inTab.point)))
    return giveUp(action, 'moving');
  if (action.interrupted) {
    throw new ProblemError('page', 'The page moved on before the pointer arrived.', 'Take a new page_snapshot.');
  }
  return { inTab: inTab.point, inFrame: inFrame.point };
}

/** Ends the page's watch, so that it stops guarding clicks. */
export async function giveUp(action: Action, obstacle: Obstacle): Promise<{ blocked: Obstacle }> {
  await action.frame.call('changes');
  return { blocked: obstacle };
}

/** A press counts only if the page saw it land. */
export async function afterPress(action: Action, settleMs = 0): Promise<Attempt> {
  const { click, changes } = await action.finish(settleMs);
  if (typeof click === 'object') return { blocked: { coveredBy: click.stopped } };
  if (click === 'missed') {
    const cause = 'The target moved, or was covered or changed, between press and release, so it got no click.';
    throw new ProblemError('page', cause, 'Take a page_snapshot, and click again if that is still needed.');
  }
  if (click !== 'unseen') return { done: changes };
  if (action.debuggerLost) return { blocked: 'debuggerLost' };
  const cause = 'The click was sent, but was not seen to reach its target.';
  throw new ProblemError('page', cause, 'Take a page_snapshot to see what happened before trying again.');
}

/** Carries a point of the target's frame out into the top frame. */
export function aimOutwards(action: Action, point: Point): Promise<Aim> {
  return action.inTopFrame ? Promise.resolve({ point }) : throughParents(action.frame, point);
}

async function throughParents(frame: Frame, point: Point): Promise<Aim> {
  const { parent } = await frame.details();
  if (!parent) return { point };
  const outer = await parent.call('aimThroughFrame', await frame.call('ownPlace'), point);
  return 'point' in outer ? throughParents(parent, outer.point) : outer;
}
