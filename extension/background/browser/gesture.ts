// One try at a gesture, or at filling a form.
import { ProblemError } from '../../problem';
import type { Attempt, Filled, FillParams, GestureParams, Holding, Obstacle, Target } from '../../protocol.gen';
import { type Action, act, SUGGESTIONS_MS } from './action';
import { clickAt, hover } from './click';
import { drag } from './drag';
import { asStoppableJob } from './jobs';
import { confirmPlace } from './locate';

export function gesture({ tabId, target, gesture }: GestureParams): Promise<Attempt> {
  if (typeof gesture === 'object' && 'drag' in gesture) {
    return asStoppableJob(gesture.drag.job, stop =>
      act(tabId, target, action => drag(action, target, gesture.drag, stop)),
    );
  }
  return act(tabId, target, async action => {
    const { frame, input } = action;
    if (gesture === 'hover') return hover(action, target);
    if (gesture === 'focus') return outcome(action, await action.step(frame.call('focusOn', target)));
    if (gesture === 'blur') return outcome(action, await action.step(frame.call('blur').then(() => null)));
    if (gesture === 'commit') return outcome(action, await action.step(frame.call('commitField')));
    if (gesture === 'submit') return outcome(action, await action.step(frame.call('submitForm', target)));
    if ('clickAt' in gesture) return clickAt(action, target, gesture.clickAt);
    if ('upload' in gesture)
      return outcome(action, await action.step(frame.call('uploadFiles', target, gesture.upload)));
    if ('select' in gesture) {
      const chosen = await action.step(frame.call('selectOptions', target, gesture.select));
      if (chosen && 'obstacle' in chosen) return { blocked: chosen.obstacle };
      return {
        done: { ...(await action.finish()).changes, value: chosen ? { text: chosen.value, wrong: false } : null },
      };
    }
    if ('press' in gesture) {
      const { key, modifiers, settle } = gesture.press;
      return atFocus(action, target, settle, () => input.press(key, modifiers).then(() => null));
    }
    return atFocus(action, target, gesture.paste.settle, () => paste(action, gesture.paste.text));
  });
}

export async function fill({ tabId, fields }: FillParams): Promise<Filled> {
  const [first] = fields;
  if (!first) throw new ProblemError('badInput', 'No field was given.', 'Give at least one.');
  return act(tabId, first.target, async action => {
    const filled = await action.step(action.frame.call('fillFields', fields, action.endsAtOnce));
    const { changes } = await action.finish(0, filled?.ending);
    return { values: filled?.values ?? [], mustClick: filled?.mustClick ?? false, changes };
  });
}

async function outcome(action: Action, obstacle: Obstacle | null | undefined): Promise<Attempt> {
  return obstacle ? { blocked: obstacle } : { done: (await action.finish()).changes };
}

async function atFocus(
  action: Action,
  target: Target,
  settle: boolean,
  send: () => Promise<Holding | null>,
): Promise<Attempt> {
  await confirmPlace(action.frame.tabId, 'keyboard', target);
  const { suggests, mayDropInput } = await action.frame.call('watchKeys');
  if (!(await action.inputFlows(mayDropInput))) return { blocked: 'moving' };
  const value = (await action.step(send())) ?? null;
  if (action.debuggerLost && !action.interrupted && !(await action.frame.call('saw', 'keydown', 'input'))) {
    return { blocked: 'debuggerLost' };
  }
  return { done: { ...(await action.finish(settle && suggests ? SUGGESTIONS_MS : 0)).changes, value } };
}

async function paste({ frame, input }: Action, text: string): Promise<Holding | null> {
  const answer = await frame.call('offerPaste', text);
  if (answer === 'taken') return null;
  if (answer === 'ignored') {
    throw new ProblemError('page', 'What has the focus did not take the paste.', 'Paste into a field or an editor.');
  }
  await input.insert(text);
  const { dropped, value } = await frame.call('checkTyping', false);
  if (!dropped) return value;
  const holds = value?.text == null ? '' : ` It now holds ${JSON.stringify(value.text)}.`;
  const cause = `The field did not take all of the paste.${holds}`;
  throw new ProblemError('page', cause, 'Give text of the format and length that it takes.');
}
