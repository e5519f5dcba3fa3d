// A website on loopback.
import { once } from 'node:events';
import http from 'node:http';
import { text } from 'node:stream/consumers';

/**
 * `routes` maps a path to HTML, or to `(request, response) => void`. Other paths get 404.
 * `requests` records `{method, path, query, body}` of everything that arrives.
 */
export async function startSite(routes = {}) {
  const requests = [];
  const server = http.createServer(async (request, response) => {
    const { pathname, searchParams } = new URL(request.url, 'http://site');
    const body = await text(request).catch(() => '');
    requests.push({ method: request.method, path: pathname, query: Object.fromEntries(searchParams), body });
    const route = routes[pathname];
    if (typeof route === 'function') return route(request, response);
    response.writeHead(route === undefined ? 404 : 200, { 'content-type': 'text/html; charset=utf-8' }).end(route);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const { port } = server.address();
  return {
    routes,
    requests,
    port,
    origin: `http://127.0.0.1:${port}`,
    close() {
      server.closeAllConnections();
      server.close();
    },
  };
}
