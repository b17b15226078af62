import { writeFileSync } from 'node:fs';
import { createServer, request as forward } from 'node:https';
import { join } from 'node:path';
import { kubeconfigFor } from '../../scripts/control-plane/credentials.ts';
import { listen } from '../../scripts/control-plane/process.ts';
import { tempFolder } from '../support/product.ts';

/**
 * The environment for reaching the API server through a front that first calls `interfere(url, response, times)`.
 * If that returns true, it has dealt with the request. `times` are those of all requests for the path so far.
 */
export async function behind(plane, interfere) {
  const { serving, ca } = plane.credentials;
  const seen = new Map();
  const front = createServer(serving, (request, response) => {
    const url = new URL(request.url, plane.server);
    seen.set(url.pathname, [...(seen.get(url.pathname) ?? []), Date.now()]);
    if (interfere(url, response, seen.get(url.pathname))) return;
    forward(url, { ca, headers: request.headers }, (answer) =>
      answer.pipe(response.writeHead(answer.statusCode, { ...answer.headers, ...response.getHeaders() })),
    )
      .on('error', () => response.destroy())
      .end();
  });
  const KUBECONFIG = join(tempFolder(), 'config');
  writeFileSync(
    KUBECONFIG,
    JSON.stringify(kubeconfigFor(`https://127.0.0.1:${await listen(front)}`, plane.credentials, 'setup')),
  );
  return { env: { ...plane.env, KUBECONFIG }, seen };
}
