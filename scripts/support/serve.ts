import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { basename } from 'node:path';

const ISOLATION = {
  'cross-origin-opener-policy': 'same-origin',
  'cross-origin-embedder-policy': 'require-corp',
};

/**
 * Serves pages and scripts by name, on a free port of this machine. Below /isolated/, they come
 * with the headers that make a page cross-origin isolated.
 */
export async function serve(files: Record<string, string>) {
  const server = createServer((request, response) => {
    const path = request.url ?? '';
    const text = files[basename(path)];
    response.writeHead(text === undefined ? 404 : 200, {
      'content-type': path.endsWith('.js') ? 'text/javascript' : 'text/html',
      ...(path.startsWith('/isolated/') && ISOLATION),
    });
    response.end(text);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const origin = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  return { server, origin, close: () => server.close().closeAllConnections() };
}
