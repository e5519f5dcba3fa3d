// One look, in the right frame, for something that is waited for.
import type { ProbeParams, Sighting } from '../../protocol.gen';
import { Frame } from './frames';
import { getTab } from './tabs';

export async function probe({ tabId, documentId, sought }: ProbeParams): Promise<Sighting> {
  const frame = new Frame(tabId, documentId ?? undefined);
  try {
    if (documentId) await frame.details();
  } catch {
    // What a document held has gone with it.
    return { frameUrl: (await getTab(tabId)).url, attached: false, visible: false };
  }
  return frame.call('probe', sought);
}
