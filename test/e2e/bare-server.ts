// An API server that serves no kinds and notes who called it.
import { writeFileSync } from 'node:fs';
import { createServer } from 'node:https';
import { join } from 'node:path';
import { writeCredentials } from '../../scripts/control-plane/credentials.ts';
import { listen } from '../../scripts/control-plane/process.ts';
import { runProduct, tempFolder } from '../support/product.ts';
import { reply } from '../support/replies.ts';

/** Holds ca.crt, admin.crt and admin.key. Kubeconfigs are written here, so they can name those by relative paths. */
export const folder = tempFolder();
export const credentials = await writeCredentials(folder);

const answerBarely = (response) => reply(response, { gitVersion: 'v1.34.0', versions: [], groups: [] });

export async function startBareServer(answer = answerBarely, create = createServer) {
  const calls = [];
  const tls = { ...credentials.serving, ca: credentials.ca, requestCert: true, rejectUnauthorized: false };
  const server = create(tls, (request, response) => {
    const { url, headers, headersDistinct, socket } = request;
    calls.push({ url, headers, headersDistinct, commonName: socket.getPeerCertificate?.().subject?.CN });
    answer(response);
  });
  const port = await listen(server);
  return { port, calls, server: `https://127.0.0.1:${port}` };
}

let configs = 0;

export function writeKubeconfig(cluster, user) {
  const path = join(folder, `kubeconfig-${++configs}`);
  const config = {
    'current-context': 'bare',
    clusters: [{ name: 'bare', cluster: { 'certificate-authority': 'ca.crt', ...cluster } }],
    users: user && [{ name: 'me', user }],
    contexts: [{ name: 'bare', context: { cluster: 'bare', user: user && 'me' } }],
  };
  writeFileSync(path, JSON.stringify(config));
  return path;
}

/** Runs `collect` with only the given environment, so that this machine's proxy settings play no part. */
export const collectWith = (cluster, user, args = [], env = {}) =>
  runProduct(['collect', ...args], {
    env: { PATH: process.env.PATH, KUBECONFIG: writeKubeconfig(cluster, user), ...env },
  });

export function writePlugin(name, script) {
  writeFileSync(join(folder, name), `#!/bin/sh\n${script}\n`, { mode: 0o755 });
  return { apiVersion: 'client.authentication.k8s.io/v1', command: `./${name}`, interactiveMode: 'IfAvailable' };
}
