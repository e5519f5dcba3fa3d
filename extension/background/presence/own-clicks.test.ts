import { expect, test } from 'vitest';
import { isOwnClick, noteCommand } from './own-clicks';

test("a press is the debugger's only where and while it clicked", async () => {
  let resolve = (): void => {};
  const promise = new Promise<void>(done => (resolve = done));
  const answered = noteCommand(1, { type: 'mouseReleased', x: 100.6, y: 50.4 }, promise);
  const press = { button: 'stop', x: 100, y: 50, at: Date.now() } as const;
  const later = { ...press, at: press.at + 60_000 };
  expect([isOwnClick(1, later), isOwnClick(2, press), isOwnClick(1, { ...press, x: 110 })]).toEqual([
    true,
    false,
    false,
  ]);
  resolve();
  await answered;
  expect([isOwnClick(1, press), isOwnClick(1, later)]).toEqual([true, false]);
});
