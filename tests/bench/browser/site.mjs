// Serves the saved pages, without their scripts, and a form.
import { once } from 'node:events';
import http from 'node:http';

export const FIELDS = [
  'Given',
  'Family',
  'Email',
  'Phone',
  'Company',
  'Street',
  'City',
  'Region',
  'Postcode',
  'Country',
];

const FORM_PAGE = `<!doctype html><title>Form</title><form method="post" action="/submit">
${FIELDS.map(name => `<p><label>${name} <input name="${name}" autocomplete="off"></label>`).join('\n')}
<input type="hidden" name="clicks" value="0">
<p><button type="button" onclick="form.clicks.value = +form.clicks.value + event.isTrusted">Count</button>
<button>Send</button></form>`;

export async function serveSite(pages) {
  const server = http.createServer(async (request, response) => {
    const page = pages.find(({ name }) => request.url === `/pages/${name}`);
    const reply = (body, scripts = "'none'") =>
      response
        .writeHead(200, {
          'content-type': 'text/html; charset=utf-8',
          'content-security-policy': `default-src 'self'; style-src 'self' 'unsafe-inline'; script-src ${scripts}`,
          'x-dns-prefetch-control': 'off',
        })
        .end(body);
    if (page) return reply(page.html);
    if (request.url === '/form') return reply(FORM_PAGE, "'unsafe-inline'");
    if (request.url !== '/submit') return response.writeHead(404).end();
    server.emit('submission', Object.fromEntries(new URLSearchParams((await request.toArray()).join(''))));
    reply('<!doctype html><title>Thanks</title><h1>Thanks</h1>');
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return { server, origin: `http://127.0.0.1:${server.address().port}` };
}
