// Scrolls by script or by wheel, while the tab is drawn.
import { ProblemError } from '../../problem';
import type { Scrolled, ScrollParams } from '../../protocol.gen';
import { act } from './action';
import { aimOutwards } from './click';

/** A frame must be seen twice in one place before the pointer goes into it. */
const FRAME_REST_MS = 40;

export async function scroll(params: ScrollParams): Promise<Scrolled> {
  const first = await tryScroll(params);
  const { from, to } = first.scrolled;
  return first.debuggerLost && from.x === to.x && from.y === to.y ? (await tryScroll(params)).scrolled : first.scrolled;
}

function tryScroll({
  tabId,
  target,
  motion,
  smooth,
}: ScrollParams): Promise<{ scrolled: Scrolled; debuggerLost: boolean }> {
  return act(tabId, target, action =>
    action.whileDrawing(async () => {
      const inFrame = await action.frame.call('startScroll', target, motion, smooth);
      if (typeof motion === 'object' && 'wheel' in motion) {
        let inTab = await aimOutwards(action, inFrame);
        if ('obstacle' in inTab) {
          await new Promise(rested => setTimeout(rested, FRAME_REST_MS));
          inTab = await aimOutwards(action, inFrame);
        }
        if ('obstacle' in inTab) {
          throw new ProblemError('page', 'The pointer cannot reach that frame.', 'Scroll with mode "js".');
        }
        await action.step(action.input.wheel({ inTab: inTab.point, inFrame }, motion.wheel));
      }
      return { scrolled: await action.frame.call('finishScroll'), debuggerLost: action.debuggerLost };
    }),
  );
}
