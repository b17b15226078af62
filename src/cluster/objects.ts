// Reading objects: paged lists and single GETs.
import { isRecord, type KubeObject, textAt } from '../kube/object.ts';
import type { Client } from './client.ts';
import { apiPathOf, type Resource } from './discovery.ts';
import { asRequestError, RequestError } from './request-error.ts';

interface ListOptions {
  namespace?: string;
  metadataOnly?: boolean;
  pageSize?: number;
  /** Gives up sooner, where the answer is merely nice to have. */
  hurried?: boolean;
}

const PAGE_SIZE = 500;
const EXPIRIES = 3;
const HURRIED = { attempts: 2, silenceMs: 10_000 };

/** There is no fallback to plain JSON: a server that cannot leave the data out must not send it. */
const metadataAs = (shape: string) => `application/json;as=${shape};g=meta.k8s.io;v=v1`;

const holdsData = ({ group, kind }: Resource) => group === '' && (kind === 'Secret' || kind === 'ConfigMap');

export function pathOfResource({ group, versions, plural, namespaced }: Resource, namespace?: string): string {
  const scope = namespaced && namespace ? `/namespaces/${encodeURIComponent(namespace)}` : '';
  return `${apiPathOf(group, versions[0])}${scope}/${plural}`;
}

/** Items of a list come without their kind, and metadata comes under a kind of its own. */
function identified(item: unknown, { group, versions: [version], kind }: Resource): KubeObject | undefined {
  if (!isRecord(item) || !isRecord(item.metadata) || typeof item.metadata.name !== 'string') return undefined;
  const identity = { apiVersion: group ? `${group}/${version}` : version, kind };
  return { ...identity, ...item, ...identity } as KubeObject;
}

/** After an expired `continue` token it carries on or starts again, so an object may come twice. */
export async function* listPages(client: Client, resource: Resource, options: ListOptions = {}) {
  const path = pathOfResource(resource, options.namespace);
  const accept = options.metadataOnly || holdsData(resource) ? metadataAs('PartialObjectMetadataList') : undefined;
  let token: string | undefined;
  for (let expiries = 0; ; ) {
    let page: Record<string, unknown>;
    try {
      const query = { limit: options.pageSize ?? PAGE_SIZE, continue: token };
      page = await client.json(path, { accept, query, ...(options.hurried && HURRIED) });
    } catch (error) {
      const { status, continueToken } = asRequestError(error).details;
      if (status !== 410 || !token || ++expiries > EXPIRIES) throw error;
      token = continueToken;
      continue;
    }
    const { items } = page;
    if (items !== null && !Array.isArray(items)) throw new RequestError('the answer is not a list', {});
    const next = textAt(page, 'metadata.continue');
    yield (items ?? []).flatMap((item: unknown) => identified(item, resource) ?? []);
    if (!next) return;
    if (next === token) throw new RequestError('the server repeats the same page', {});
    token = next;
  }
}

/** Nothing, if the server says that there is no such object. */
export async function getObject(client: Client, resource: Resource, namespace: string | undefined, name: string) {
  const accept = holdsData(resource) ? metadataAs('PartialObjectMetadata') : undefined;
  try {
    const path = `${pathOfResource(resource, namespace)}/${encodeURIComponent(name)}`;
    const object = identified(await client.json(path, { accept }), resource);
    if (!object) throw new RequestError('the answer is not an object', {});
    return object;
  } catch (error) {
    if (asRequestError(error).details.status === 404) return undefined;
    throw error;
  }
}

export async function canList(client: Client, resource: Resource, namespace: string): Promise<boolean> {
  try {
    await listPages(client, resource, { namespace, metadataOnly: true, pageSize: 1, hurried: true }).next();
    return true;
  } catch (error) {
    asRequestError(error);
    return false;
  }
}
