// When a list across all namespaces is forbidden, reads the namespaces that the user does have rights in.
// Asking the server for those rights would take a POST, so namespaces are tried instead.
import type { Client } from '../cluster/client.ts';
import type { Resource } from '../cluster/discovery.ts';
import { canList } from '../cluster/objects.ts';
import type { Fetcher } from './fetcher.ts';

/** Whoever may list none of these in a namespace has nothing to diagnose there. */
const PROBED_KINDS = ['Kustomization', 'HelmRelease', 'Pod'];
const MOST_CANDIDATES = 1000;

export class NamespaceFallback {
  private readonly forbidden = new Set<Resource>();
  private readonly candidates = new Set(['default', 'flux-system']);
  private readonly readable = new Set<string>();

  constructor(
    private readonly client: Client,
    private readonly fetcher: Fetcher,
    private readonly contextNamespace?: string,
  ) {}

  /** `refusal` is the server's message, which tells a service account its own namespace. */
  forbid(resource: Resource, refusal: string): void {
    this.forbidden.add(resource);
    const accountNamespace = refusal.match(/system:serviceaccount:([a-z0-9-]+):/)?.[1];
    for (const own of [this.contextNamespace, accountNamespace]) if (own) this.open(own);
    for (const namespace of this.readable) this.fetcher.list(resource, namespace);
    for (const namespace of this.candidates) this.probe(resource, namespace);
  }

  /** A namespace that was listed, or that an object refers to. */
  consider(namespace: string): void {
    if (this.candidates.has(namespace) || this.candidates.size >= MOST_CANDIDATES) return;
    this.candidates.add(namespace);
    for (const resource of this.forbidden) this.probe(resource, namespace);
  }

  private probe(resource: Resource, namespace: string): void {
    if (!PROBED_KINDS.includes(resource.kind) || this.readable.has(namespace)) return;
    this.fetcher.tasks.add(canList(this.client, resource, namespace).then((can) => can && this.open(namespace)));
  }

  private open(namespace: string): void {
    if (this.readable.has(namespace)) return;
    this.readable.add(namespace);
    for (const resource of this.forbidden) this.fetcher.list(resource, namespace);
  }
}
