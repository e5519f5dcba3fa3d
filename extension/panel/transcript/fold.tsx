// One line that unfolds. What is inside is not drawn until then, since it can be megabytes.
import type { ComponentChildren, VNode } from 'preact';
import { useState } from 'preact/hooks';
import { Icon } from '../../ui/icon';

interface Props {
  class: string;
  summary: ComponentChildren;
  children: () => ComponentChildren;
}

export function Fold({ class: kind, summary, children }: Props): VNode {
  const [open, setOpen] = useState(false);
  return (
    <details class={`fold ${kind}`} onToggle={event => setOpen(event.currentTarget.open)}>
      <summary class="line">
        {summary}
        <Icon name="chevron" />
      </summary>
      {open && <div class="fold-body">{children()}</div>}
    </details>
  );
}
