// One try at typing into a target.
import type { Ending } from '../../page/changes';
import type { Field } from '../../page/typing';
import { ProblemError } from '../../problem';
import type { Attempt, Modifier, TypeParams } from '../../protocol.gen';
import { type Action, act, SUGGESTIONS_MS } from './action';
import type { Input } from './input';

export function type(params: TypeParams): Promise<Attempt> {
  const { tabId, target, text, modifiers } = params;
  const [first = '', ...rest] = text.replace(/\t$/, '').split('\n');
  return act(tabId, target, async action => {
    const { frame, input } = action;
    const field = await action.step(frame.call('startTyping', params, first));
    if (field && 'obstacle' in field) return { blocked: field.obstacle };
    if (!field) {
      // Choosing an option can itself lead away.
      if (first && target.role === 'combobox') return { done: (await action.finish()).changes };
      throw new ProblemError('page', 'The page moved on before anything was typed.', 'Take a new page_snapshot.');
    }

    if (!(await action.inputFlows(field.mayDropInput))) return { blocked: 'moving' };

    const settleMs = params.settle && field.suggests ? SUGGESTIONS_MS : 0;
    const isLast = text === first && !settleMs && field.entry !== 'set' && action.endsAtOnce;
    let value: string | null = null;
    let ending: Ending | null | undefined;
    if (first || field.mustDelete) {
      await action.step(first ? write(input, field, first, modifiers) : input.press('Delete'));
      const check = await checkField(action, first, params.exact, isLast);
      ending = check?.ending;
      if (check && !check.received) {
        if (action.debuggerLost) return { blocked: 'debuggerLost' };
        throw new ProblemError('page', 'The keys did not reach the field.', 'Click it, then type again.');
      }
      value = modifiers.length || field.entry === 'keys' ? null : (check?.value ?? null);
    }
    for (const line of rest) {
      await goOn(action, () => input.press('Enter', modifiers));
      if (line) await goOn(action, () => write(input, field, line, modifiers));
    }
    if (text.endsWith('\t')) await goOn(action, () => input.press('Tab', modifiers));
    const { changes } = await action.finish(settleMs, ending);
    return { done: { ...changes, value } };
  });
}

async function write(input: Input, { entry }: Field, text: string, modifiers: Modifier[]): Promise<void> {
  if (entry === 'set') return;
  if (entry === 'keys' || modifiers.length) {
    for (const key of text) await input.press(key, modifiers);
    return;
  }
  // Inserting is fast. The last character is a real key, for pages that listen only to keys.
  const last = text.match(/[ -~]$/)?.[0] ?? '';
  const bulk = text.slice(0, text.length - last.length);
  await Promise.all([bulk && input.insert(bulk), last && input.press(last)]);
}

async function checkField(action: Action, line: string, exact: boolean, isLast: boolean) {
  const check = () => (action.interrupted ? undefined : action.step(action.frame.call('checkTyping', line, isLast)));
  const result = await check();
  if (!result?.completed || !exact) return result;
  await action.step(action.input.press('Delete'));
  return check();
}

/** Keys that are left over must not go to whatever took the page's place. */
async function goOn(action: Action, send: () => Promise<unknown>): Promise<void> {
  if (action.interrupted || action.debuggerLost) {
    const cause = 'The page navigated or interrupted the typing, so only part of the text went in.';
    throw new ProblemError('page', cause, 'Take a page_snapshot to see how far it got.');
  }
  await action.step(send());
}
