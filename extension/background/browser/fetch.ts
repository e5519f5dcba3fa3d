// Sends a request as the tab's page would: from its origin, with its cookies.
import type { Fetched, FetchParams } from '../../protocol.gen';
import { cookieMask } from './cookies';
import { requireSession } from './debugger';
import { Frame, ifAnswered } from './frames';
import { asJob } from './jobs';

export function fetchInPage(params: FetchParams): Promise<Fetched> {
  const { job, tabId, documentId } = params;
  return asJob(job, async cancelled => {
    const frame = new Frame(tabId, documentId);
    frame.patienceMs = params.timeoutMs;
    void cancelled.then(() => ifAnswered(frame.call('abortFetch', job)));
    const fetched = await frame.call('startFetch', params);
    const { body, url } = fetched;
    // Only the debugger can list cookies. Without it the host still masks what is named like a secret.
    const mask = await requireSession(tabId)
      .then(session => cookieMask(session, [url]))
      .catch(() => undefined);
    if (mask && typeof body === 'object') body.text.text = mask(body.text.text);
    return fetched;
  });
}
