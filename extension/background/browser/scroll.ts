// Scrolls by script or by wheel, while the tab is drawn.
import { ProblemError } from '../../problem';
import type { Scrolled, ScrollParams } from '../../protocol.gen';
import { act } from './action';
import { aimOutwards } from './click';

/** A frame must be seen twice in one place before the pointer goes into it. */
const FRAME_REST_MS = 40;

export function scroll({ tabId, target, motion, smooth }: ScrollParams): Promise<Scrolled> {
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
      return action.frame.call('finishScroll');
    }),
  );
}
