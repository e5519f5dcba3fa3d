// Answers a JavaScript dialog.
import { ProblemError } from '../../problem';
import type { AnswerDialogParams, Changes } from '../../protocol.gen';
import { Action } from './action';
import { attach, openDialog } from './debugger';
import { Frame } from './frames';
import { watching } from './watch';

/** The navigation that asked has begun already, and shows again only when its page arrives. */
const LEAVING_MS = 3000;

export function answerDialog({ tabId, dialog, accept, promptText }: AnswerDialogParams): Promise<Changes> {
  return watching(async watch => {
    const open = openDialog(tabId);
    const session = open?.kind === dialog.kind && open.message === dialog.message && (await attach(tabId));
    if (!session) {
      throw new ProblemError('page', 'That dialog is no longer open, so nothing was done.', 'Take a page_snapshot.');
    }
    const action = new Action(new Frame(tabId), 0, true, session, watch);
    await session.send('Page.handleJavaScriptDialog', { accept, promptText: promptText ?? undefined });
    if (session.dialog === open) session.dialog = null;
    return (await action.finish(accept && dialog.kind === 'beforeunload' ? LEAVING_MS : 0)).changes;
  });
}
