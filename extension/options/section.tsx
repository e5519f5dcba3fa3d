// One group of settings, with the problem that its last change met.
import type { ComponentChildren, VNode } from 'preact';
import type { Problem } from '../protocol.gen';
import { ProblemCard } from '../ui/problem-card';

interface Props {
  title: string;
  hint: string;
  problem?: Problem | undefined;
  children: ComponentChildren;
}

export function Section({ title, hint, problem, children }: Props): VNode {
  return (
    <section class="group" aria-label={title}>
      <h2>{title}</h2>
      <p class="muted">{hint}</p>
      {children}
      <ProblemCard problem={problem} />
    </section>
  );
}
