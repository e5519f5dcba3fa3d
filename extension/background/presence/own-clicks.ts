// Remembers the debugger's clicks. A page sees them as trusted, but they are not the user's.
import type { Press } from '../../messages';

const REMEMBERED = 64;
/** Covers the rounding of a point, and of clocks that are read in two processes. */
const SLACK = { pixels: 2, ms: 50 };

const clicks: { tabId: number; x: number; y: number; until: number }[] = [];

/** Takes note of any debugger command, and hands its answer back. */
export function noteCommand<Answer>(
  tabId: number,
  { type, x, y }: Record<string, unknown>,
  answer: Promise<Answer>,
): Promise<Answer> {
  if (type !== 'mouseReleased') return answer;
  const click = { tabId, x: Number(x), y: Number(y), until: Number.POSITIVE_INFINITY };
  if (clicks.push(click) > REMEMBERED) clicks.shift();
  // The page has handled the event by the time that the browser answers.
  return answer.finally(() => {
    click.until = Date.now() + SLACK.ms;
  });
}

export function isOwnClick(tabId: number, { x, y, at }: Press): boolean {
  return clicks.some(
    click => click.tabId === tabId && at <= click.until && Math.hypot(click.x - x, click.y - y) <= SLACK.pixels,
  );
}
