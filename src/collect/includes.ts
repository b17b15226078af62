import { makeRef, type Ref } from '../kube/ref.ts';
import { UserError } from '../kube/user-error.ts';
import type { Catalogue } from './catalogue.ts';

/** Reads `KIND/NAMESPACE/NAME`, or `KIND/NAME` for a cluster-scoped object or one in the `-n` namespace. */
export function parseInclude(text: string, catalogue: Catalogue, defaultNamespace?: string): Ref {
  const [word = '', ...path] = text.split('/');
  const resource = catalogue.named(word);
  if (!resource) {
    throw new UserError(`--include ${text}: the cluster serves no kind "${word}". See "kubectl api-resources".`);
  }
  const [name, namespace = defaultNamespace] = path.reverse();
  if (!name || path.length > 2 || (resource.namespaced && !namespace)) {
    throw new UserError(
      `--include ${text}: write it as ${resource.kind}/${resource.namespaced ? 'NAMESPACE/' : ''}NAME.`,
    );
  }
  return makeRef(resource.kind, resource.namespaced ? namespace : undefined, name, resource.group);
}
