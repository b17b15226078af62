import type { ServerResponse } from 'node:http';
import { createServer } from 'node:https';
import type { Credentials } from './credentials.ts';
import { listen } from './process.ts';

/** The text of a log, or a function that gives it. A function that returns nothing answers, or hangs, by itself. */
export type Log = string | ((response: ServerResponse) => string | undefined);

export const NODE_NAME = 'node-1';

function selectLines(log: string, query: URLSearchParams): Buffer {
  const now = Date.now();
  const since = query.has('sinceSeconds')
    ? now - 1000 * Number(query.get('sinceSeconds'))
    : Date.parse(query.get('sinceTime') ?? '1970-01-01');
  const lines = log.split('\n').filter(Boolean);
  const shown = lines
    .slice(Math.max(0, lines.length - Number(query.get('tailLines') ?? Infinity)))
    .map((line) => ({ line, time: Date.parse(line.match(/\d{4}-\d\d-\d\dT[\d:.]+Z/)?.[0] ?? '') || now }))
    .filter(({ time }) => time >= since)
    .map(({ line, time }) => (query.get('timestamps') === 'true' ? `${new Date(time).toISOString()} ${line}` : line));
  return Buffer.from(shown.map((line) => `${line}\n`).join('')).subarray(
    0,
    Number(query.get('limitBytes') ?? Infinity),
  );
}

/** Serves the kubelet's log route from `logs`, whose keys are `namespace/pod/container[.previous]`. */
export async function startKubelet(serving: Credentials['serving']) {
  const logs = new Map<string, Log>();
  const server = createServer(serving, (request, response) => {
    const { pathname, searchParams } = new URL(request.url ?? '', 'https://127.0.0.1');
    const [, , namespace, pod, container] = pathname.split('/');
    const previous = searchParams.get('previous') === 'true';
    const log = logs.get(`${namespace}/${pod}/${container}${previous ? '.previous' : ''}`);
    if (log === undefined && previous) {
      response.writeHead(400).end(`previous terminated container "${container}" in pod "${pod}" not found`);
      return;
    }
    const text = typeof log === 'function' ? log(response) : (log ?? '');
    if (text !== undefined) response.end(selectLines(text, searchParams));
  });
  const port = await listen(server);
  const node = {
    apiVersion: 'v1',
    kind: 'Node',
    metadata: { name: NODE_NAME },
    status: {
      addresses: [{ type: 'InternalIP', address: '127.0.0.1' }],
      daemonEndpoints: { kubeletEndpoint: { Port: port } },
      conditions: [{ type: 'Ready', status: 'True', reason: 'KubeletReady' }],
    },
  };
  return { logs, node, stop: () => server.close().closeAllConnections() };
}
