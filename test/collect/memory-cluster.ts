// Runs the collector against objects in memory, through the real client, discovery and gate.
import { SnapshotBuilder } from '../../src/bundle/builder.ts';
import { Client } from '../../src/cluster/client.ts';
import { RequestError } from '../../src/cluster/request-error.ts';
import { collect } from '../../src/collect/collect.ts';
import { uniqueBy } from '../../src/kube/collections.ts';
import { groupOf, idOf, refOf } from '../../src/kube/ref.ts';

const PATH = /^\/apis?\/(?:([^/]+)\/)?v\w+\/(?:namespaces\/([^/]+)\/(?=\w))?([^/]+)(?:\/([^/]+))?(\/log)?$/;

const pluralOf = (kind) => `${kind.toLowerCase()}s`;

function resourceOf({ apiVersion, kind, metadata }) {
  const [group, versions] = [groupOf(apiVersion), [apiVersion.split('/').pop()]];
  return { group, kind, plural: pluralOf(kind), versions, namespaced: Boolean(metadata.namespace), shortNames: [] };
}

/**
 * The served kinds are those of `objects`. `logs` are by pod name, with `.previous` for the earlier container.
 * Objects in `late` are missing from lists, as if made just after them. `refuse` may give a request's status.
 */
export async function collectFrom(objects, { logs = {}, late = [], refuse = () => {}, ...options } = {}) {
  const requests = [];
  function answer({ path, accept }) {
    requests.push(path);
    const { pathname, searchParams } = new URL(path, 'https://memory.test');
    const [, group = '', namespace, plural, name, log] = pathname.match(PATH);
    const status = refuse({ plural, namespace });
    if (status) throw new RequestError('refused', { status });
    if (log) {
      const lines = logs[name + (searchParams.has('previous') ? '.previous' : '')] ?? [];
      return lines.slice(-(searchParams.get('tailLines') ?? 0)).join('\n');
    }
    const items = [...objects, ...(name ? late : [])]
      .filter(({ apiVersion, kind }) => groupOf(apiVersion) === group && pluralOf(kind) === plural)
      .filter(({ metadata }) => (!namespace || metadata.namespace === namespace) && (!name || metadata.name === name))
      .map((object) => (accept.includes('Metadata') ? { metadata: object.metadata } : object));
    if (name && items.length === 0) throw new RequestError('not found', { status: 404 });
    return JSON.stringify(name ? items[0] : { items });
  }

  const { signal } = new AbortController();
  const client = new Client({ get: async (request) => ({ body: Buffer.from(answer(request)) }) }, { signal });
  const resources = uniqueBy([...objects, ...late].map(resourceOf), ({ group, kind }) => `${group} ${kind}`);
  const connection = { client, target: { name: 'memory' }, discovery: { resources, failures: new Map() } };
  const settings = { include: [], secrets: true, workloadLogs: true, signal, ...options };
  const { snapshot } = await collect(connection, new SnapshotBuilder(), settings);
  const kept = new Set(snapshot.files.flatMap((file) => file.objects.map(refOf).map(idOf)));
  const named = (test) => objects.map(refOf).map(idOf).filter(test);
  return { ...snapshot, requests, dropped: named((id) => !kept.has(id)), kept };
}
