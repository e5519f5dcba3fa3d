import type { Problem, ProblemKind } from './protocol.gen';

/** A failure that can be thrown here and still cross to the host whole. */
export class ProblemError extends Error {
  readonly problem: Problem;

  constructor(kind: ProblemKind, cause: string, nextStep: string) {
    super(`${cause} ${nextStep}`);
    this.problem = { kind, cause, nextStep };
  }
}
