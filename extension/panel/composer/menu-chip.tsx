// A small button that shows a setting, and opens a menu of its choices.
import type { TargetedFocusEvent, VNode } from 'preact';
import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import { Icon, type IconName } from '../../ui/icon';

export interface MenuItem {
  icon: IconName;
  label: string;
  hint?: string | undefined;
  /** Left out for an item that is an action, not a choice. */
  checked?: boolean;
  choose: () => unknown;
}

interface Props {
  /** The setting and its value, for screen readers and the tooltip. */
  name: string;
  icon?: IconName;
  label: string;
  items: MenuItem[];
}

export function MenuChip({ name, icon, label, items }: Props): VNode {
  const [open, setOpen] = useState(false);
  const button = useRef<HTMLButtonElement>(null);
  const menu = useRef<HTMLDivElement>(null);
  const focusItem = (index: number): void =>
    [...(menu.current?.querySelectorAll('button') ?? [])].at(index % items.length)?.focus();
  useLayoutEffect(
    () =>
      focusItem(
        Math.max(
          0,
          items.findIndex(item => item.checked),
        ),
      ),
    [open],
  );

  const close = (): void => {
    setOpen(false);
    button.current?.focus();
  };
  const onKeyDown = (event: KeyboardEvent, index: number): void => {
    const next = { ArrowDown: index + 1, ArrowUp: index - 1, Home: 0, End: -1 }[event.key];
    if (next !== undefined) focusItem(next);
    else if (event.key === 'Escape') close();
    else return;
    event.preventDefault();
  };
  const onFocusOut = ({ currentTarget, relatedTarget }: TargetedFocusEvent<HTMLElement>): void => {
    if (!currentTarget.contains(relatedTarget as Node | null)) setOpen(false);
  };

  return (
    <div class="menu-chip" onFocusOut={onFocusOut}>
      <button
        type="button"
        ref={button}
        aria-label={name}
        title={name}
        aria-haspopup="menu"
        aria-expanded={open}
        onClick={() => setOpen(!open)}
      >
        {icon && <Icon name={icon} />}
        <span class="clip">{label}</span>
        <Icon name="chevron" />
      </button>
      {open && (
        <div class="menu" role="menu" aria-label={name} ref={menu}>
          {items.map((item, index) => (
            <button
              type="button"
              key={index}
              tabIndex={-1}
              {...(item.checked === undefined
                ? { role: 'menuitem' }
                : { role: 'menuitemradio', 'aria-checked': item.checked })}
              onKeyDown={event => onKeyDown(event, index)}
              onClick={() => {
                close();
                item.choose();
              }}
            >
              <Icon name={item.icon} />
              <span class="stack">
                <span>{item.label}</span>
                {item.hint && <span class="hint">{item.hint}</span>}
              </span>
              {item.checked && <Icon name="check" />}
            </button>
          ))}
        </div>
      )}
    </div>
  );
}
