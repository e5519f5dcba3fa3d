// The script that the service worker injects into a frame on demand. It runs in the extension's
// isolated world, and keeps its element ids for as long as the document lives.
import { ProblemError } from '../problem';
import type { Outcome } from '../protocol.gen';
import { aim, aimThroughFrame } from './aim';
import { changes, wasHovered } from './changes';
import { ownPlace } from './frames';
import { locate } from './locate';
import { read } from './read';
import { maskSecrets, unmaskSecrets } from './secrets';
import { syntheticClick, syntheticInsert, syntheticKey } from './synthetic';
import { checkTyping, startTyping } from './typing';

const methods = {
  read,
  ownPlace,
  locate,
  aim,
  aimThroughFrame,
  startTyping,
  checkTyping,
  wasHovered,
  changes,
  syntheticClick,
  syntheticInsert,
  syntheticKey,
  maskSecrets,
  unmaskSecrets,
  viewport: () => ({ width: innerWidth, height: innerHeight, pixelRatio: devicePixelRatio }),
};

export type PageMethods = typeof methods;

declare global {
  /** Takes and gives JSON text: the browser copies a string far faster than a tree, and keeps its nulls. */
  var sideclawPage: ((method: keyof PageMethods, params: string) => Promise<string>) | undefined;
}

async function answer(method: keyof PageMethods, params: unknown[]): Promise<Outcome> {
  try {
    return { ok: await (methods[method] as (...params: unknown[]) => unknown)(...params) };
  } catch (error) {
    if (error instanceof ProblemError) return { error: error.problem };
    return { error: { kind: 'page', cause: `The page script failed: ${error}.`, nextStep: 'Reload the page.' } };
  }
}

// The type is checked because an element with this id shows up as a global too.
if (typeof globalThis.sideclawPage !== 'function') {
  globalThis.sideclawPage = async (method, params) => JSON.stringify(await answer(method, JSON.parse(params)));
}
