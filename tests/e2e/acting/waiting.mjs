// page_wait.
import { expect, test } from 'vitest';
import { latch } from '../../testkit/chat.mjs';

export function waiting(rig) {
  const wait = args => rig.on('page_wait', { pollMs: 20, ...args });
  const unmet = args => expect(wait({ timeoutMs: 50, ...args })).rejects.toThrow('did not happen within 50 ms');

  /** A route that answers only once `release` is called. */
  function heldRoute(path) {
    const released = latch();
    rig.site.routes[path] = (_, response) => released.then(() => response.end());
    return released.release;
  }

  test('a wait ends when its condition holds, and is an error until then', async () => {
    const release = heldRoute('/data');
    const framed = rig.serve('Inside', 'other.test');
    await rig.show(`<button onclick="fetch('/data').then(() => { this.remove(); done.hidden = false; window.ready = 1 })">Load</button>
      <p id=done hidden>All   Done</p><iframe src="${framed}"></iframe>`);
    const uid = await rig.uid('Load');
    await rig.click('Load');
    const conditions = [
      { for: 'text', text: 'all done' },
      { for: 'selector', selector: '#done' },
      { for: 'uid', uid, state: 'detached' },
      { for: 'text', text: 'Load', state: 'hidden' },
      { for: 'function', expression: 'window.ready' },
      { for: 'response', urlPattern: '/da.a$' },
    ];
    for (const condition of conditions) await unmet(condition);
    await wait({ for: 'selector', selector: '#done', state: 'attached' });
    await unmet({ for: 'text', text: 'Inside' });
    await wait({ for: 'text', text: 'Inside', frame: 'other\\.test' });
    const waits = Promise.all(conditions.map(wait));
    release();
    for (const result of await waits) expect(result).toMatch(/^It happened after \d+ ms/);
    await expect(wait({ for: 'text' })).rejects.toThrow('Give text.');
  });

  test('a response that came before the wait counts, and an open request keeps the network busy', async () => {
    const release = heldRoute('/slow');
    await rig.show(`<button onclick="fetch('/quick').then(() => this.after('Came')); fetch('/slow')">Load</button>`);
    await rig.click('Load');
    await wait({ for: 'text', text: 'Came' });
    expect(await wait({ for: 'response', urlPattern: 'quick' })).toContain('The status was 404.');
    const idle = { for: 'loadstate', loadState: 'networkidle' };
    await expect(wait({ ...idle, timeoutMs: 800 })).rejects.toThrow('did not happen');
    release();
    await wait(idle);
  });

  test('a wait lasts through a navigation, and knows the load states', async () => {
    const release = heldRoute('/picture');
    const url = rig.serve('Second <img src=/picture>', 'other.test');
    await rig.show(`<button onclick="setTimeout(() => (location = '${url}'), 100)">Later</button>`);
    await rig.click('Later');
    expect(await wait({ for: 'text', text: 'second', includeSnapshot: true })).toContain(url);
    await wait({ for: 'loadstate', loadState: 'domcontentloaded' });
    await unmet({ for: 'loadstate' });
    release();
    await wait({ for: 'loadstate' });
  });
}
