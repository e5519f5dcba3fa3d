// One try at typing into a target.
import type { Check, Field } from '../../page/typing';
import { ProblemError } from '../../problem';
import type { Attempt, Holding, TypeParams } from '../../protocol.gen';
import { type Action, act, SUGGESTIONS_MS } from './action';
import { asStoppableJob } from './jobs';
import { locate } from './locate';

export function type(params: TypeParams): Promise<Attempt> {
  return asStoppableJob(params.job, stop =>
    act(params.tabId, params.target, action => new Typist(action, params, stop).type()),
  );
}

class Typist {
  readonly #action: Action;
  readonly #params: TypeParams;
  readonly #stop: AbortSignal;

  constructor(action: Action, params: TypeParams, stop: AbortSignal) {
    this.#action = action;
    this.#params = params;
    this.#stop = stop;
  }

  async type(): Promise<Attempt> {
    const [action, params] = [this.#action, this.#params];
    const { frame } = action;
    const { target, text, modifiers } = params;
    const [first = '', ...rest] = text.replace(/\t$/, '').split('\n');
    this.#stop.throwIfAborted();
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
    let check: Check | undefined;
    if (first || field.mustDelete) {
      const whole = await this.#write(field.entry, first);
      check = await this.#check(isLast);
      if (check && !check.received) {
        if (action.debuggerLost) return { blocked: 'debuggerLost' };
        throw new ProblemError('page', 'The keys did not reach the field.', 'Click it, then type again.');
      }
      if (!whole) throw cutShort();
    }
    let value: Holding | null = check?.value ?? null;
    const ending = check?.ending;
    if (text !== first) refuseLoss(check, 1);
    for (const [index, line] of rest.entries()) {
      if (check) await this.#confirmFocus(check.strayedTo, index + 1, index > 0);
      await this.#press('Enter');
      if (!line && index === rest.length - 1) break;
      this.#ensureGoing();
      const next = await action.step(frame.call('startLine', line));
      if (!next) throw cutShort();
      await this.#confirmFocus(next.strayedTo, index + 1, true);
      check = undefined;
      if (!line) continue;
      if (!(await this.#write(next.entry, line))) throw cutShort();
      check = await this.#check(false);
      refuseLoss(check, index + 2);
      if (check) value = check.value;
    }
    if (text.endsWith('\t')) await this.#press('Tab');
    const { changes } = await action.finish(settleMs, ending);
    return { done: { ...changes, value: modifiers.length ? null : value } };
  }

  /** False if the page interrupted it. An empty line deletes what is selected. */
  async #write(entry: Field['entry'], line: string): Promise<boolean> {
    const action = this.#action;
    const { modifiers } = this.#params;
    this.#stop.throwIfAborted();
    if (entry === 'set') return true;
    if (!line) {
      await action.step(action.input.press('Delete'));
    } else if (entry === 'keys' || modifiers.length) {
      for (const key of line) {
        if (!this.#mayGoOn()) return false;
        await action.step(action.input.press(key, modifiers));
      }
    } else {
      // Inserting is fast. The last character is a real key, for pages that listen only to keys.
      const last = line.match(/[ -~]$/)?.[0] ?? '';
      const bulk = line.slice(0, line.length - last.length);
      await action.step(Promise.all([bulk && action.input.insert(bulk), last && action.input.press(last)]));
    }
    return true;
  }

  async #press(key: string): Promise<void> {
    this.#ensureGoing();
    await this.#action.step(this.#action.input.press(key, this.#params.modifiers));
  }

  async #check(isLast: boolean): Promise<Check | undefined> {
    const action = this.#action;
    const check = () => (action.interrupted ? undefined : action.step(action.frame.call('checkTyping', isLast)));
    const result = await check();
    if (!result?.completed || !this.#params.exact) return result;
    await action.step(action.input.press('Delete'));
    return check();
  }

  /** The gate has judged only the target's own form and frame. A child frame cannot see the focus leave it. */
  async #confirmFocus(strayedTo: string | null, lines: number, askOutside: boolean): Promise<void> {
    const { tabId, target } = this.#params;
    let place = strayedTo;
    if (!place && askOutside && !this.#action.inTopFrame && this.#mayGoOn()) {
      const focus = await this.#action.step(locate({ tabId, locator: 'keyboard' }));
      this.#ensureGoing();
      if (focus?.documentId !== target.documentId) place = 'another frame';
    }
    if (!place) return;
    const cause = `After line ${lines} the focus moved to ${place}, so the rest was not typed.`;
    throw new ProblemError('page', cause, 'Take a page_snapshot, and type the rest where it belongs.');
  }

  /** Keys that are left over must not go to whatever took the page's place. */
  #mayGoOn(): boolean {
    this.#stop.throwIfAborted();
    return !this.#action.interrupted && !this.#action.debuggerLost;
  }

  #ensureGoing(): void {
    if (!this.#mayGoOn()) throw cutShort();
  }
}

function cutShort(): ProblemError {
  const cause = 'The page navigated or interrupted the typing, so only part of the text went in.';
  return new ProblemError('page', cause, 'Take a page_snapshot to see how far it got.');
}

function refuseLoss(check: Check | undefined, line: number): void {
  if (!check?.dropped) return;
  const holds = check.value?.text == null ? '' : ` It now holds ${JSON.stringify(check.value.text)}.`;
  const cause = `The field did not take all of line ${line}, so no more keys were pressed.${holds}`;
  throw new ProblemError('page', cause, 'Give text of the format and length that it takes.');
}
