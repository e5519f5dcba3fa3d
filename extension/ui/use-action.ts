// Follows something that the user asked for: whether it is under way, and why it failed.
import { useState } from 'preact/hooks';
import type { Problem } from '../protocol.gen';
import { problemOf } from './host';

export interface Action {
  busy: boolean;
  problem: Problem | undefined;
  run: (work: () => Promise<unknown>) => Promise<void>;
}

export function useAction(): Action {
  const [state, setState] = useState<{ busy: boolean; problem?: Problem }>({ busy: false });
  const run: Action['run'] = async work => {
    setState({ busy: true });
    try {
      await work();
      setState({ busy: false });
    } catch (error) {
      setState({ busy: false, problem: problemOf(error) });
    }
  };
  return { busy: state.busy, problem: state.problem, run };
}
