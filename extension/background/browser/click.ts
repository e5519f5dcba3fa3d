// One try at clicking a target.
import type { Aim, Point } from '../../page/aim';
import { ProblemError } from '../../problem';
import type { Attempt, ClickParams } from '../../protocol.gen';
import { act } from './action';
import type { Frame } from './frames';

export function click({ tabId, target, button, scrollIntoView, force }: ClickParams): Promise<Attempt> {
  return act(tabId, target, async action => {
    const inFrame = await action.frame.call('aim', target, scrollIntoView, force);
    if ('obstacle' in inFrame) return { blocked: inFrame.obstacle };
    const inTab = action.inTopFrame ? inFrame : await aimOutwards(action.frame, inFrame.point);
    if ('obstacle' in inTab || !(await action.pointerArrives(inTab.point))) {
      await action.frame.call('changes');
      return { blocked: 'obstacle' in inTab ? inTab.obstacle : 'moving' };
    }
    if (action.interrupted) {
      throw new ProblemError('page', 'The page moved on before the click.', 'Take a new page_snapshot.');
    }
    await action.step(action.input.click(inTab.point, inFrame.point, button));
    const { click, changes } = await action.finish();
    if (typeof click === 'object') return { blocked: { coveredBy: click.stopped } };
    if (click !== 'unseen') return { done: changes };
    if (action.debuggerLost) return { blocked: 'debuggerLost' };
    const cause = 'The click was sent, but was not seen to reach its target.';
    throw new ProblemError('page', cause, 'Take a page_snapshot to see what happened before trying again.');
  });
}

async function aimOutwards(frame: Frame, point: Point): Promise<Aim> {
  const { parent } = await frame.details();
  if (!parent) return { point };
  const outer = await parent.call('aimThroughFrame', await frame.call('ownPlace'), point);
  return 'point' in outer ? aimOutwards(parent, outer.point) : outer;
}
