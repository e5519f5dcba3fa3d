// Lets the host end a long call that it no longer waits for.
import type { CancelParams } from '../../protocol.gen';

const jobs = new Map<number, () => void>();

export async function asJob<Result>(job: number, work: (cancelled: Promise<void>) => Promise<Result>): Promise<Result> {
  try {
    return await work(new Promise(cancel => jobs.set(job, cancel)));
  } finally {
    jobs.delete(job);
  }
}

/** For a loop, which looks at `stop` before each step. */
export function asStoppableJob<Result>(job: number, work: (stop: AbortSignal) => Promise<Result>): Promise<Result> {
  return asJob(job, cancelled => {
    const stop = new AbortController();
    void cancelled.then(() => stop.abort());
    return work(stop.signal);
  });
}

export async function cancelJob({ job }: CancelParams): Promise<null> {
  jobs.get(job)?.();
  return null;
}
