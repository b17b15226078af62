// What to ask the server for: first the kinds that every snapshot needs, then whatever the selection lacks.
import type { Resource } from '../cluster/discovery.ts';
import { isFluxGroup } from '../flux/kinds.ts';
import { storageNamespaceOf, targetNamespaceOf } from '../flux/release.ts';
import { conditionOf } from '../kube/conditions.ts';
import { isBuiltInGroup, isKube, type KubeKind, kubeRef } from '../kube/kinds.ts';
import type { KubeObject } from '../kube/object.ts';
import { groupOf, type Ref } from '../kube/ref.ts';
import type { Catalogue } from './catalogue.ts';
import type { Fetcher } from './fetcher.ts';
import { indexBy } from './index-by.ts';
import { releasesIn } from './releases.ts';
import { isController, isTerminating, isThirdParty, isTroubled, runsPods } from './traits.ts';
import type { Walk, Want } from './walk.ts';

const WORKLOADS: KubeKind[] = ['Pod', 'Deployment', 'ReplicaSet', 'StatefulSet', 'DaemonSet', 'Job'];
const AROUND_WORKLOADS: KubeKind[] = ['Event', 'EndpointSlice', 'HorizontalPodAutoscaler'];
const POLICIES: KubeKind[] = ['NetworkPolicy', 'ResourceQuota', 'LimitRange'];
const NAMESPACED: KubeKind[] = [
  ...WORKLOADS,
  ...AROUND_WORKLOADS,
  ...POLICIES,
  'Secret',
  'ConfigMap',
  'Service',
  'ServiceAccount',
  'PersistentVolumeClaim',
  'CronJob',
  'Lease',
];
const CLUSTER_WIDE: KubeKind[] = [
  'CustomResourceDefinition',
  'Node',
  'PersistentVolume',
  'StorageClass',
  'APIService',
  'MutatingWebhookConfiguration',
  'ValidatingWebhookConfiguration',
];
const SEARCHED_GROUPS = ['networking.k8s.io', 'policy', 'rbac.authorization.k8s.io', 'scheduling.k8s.io'];

const MOST_SEARCHES = 200;
const MOST_CONFIRMATIONS = 100;
/** GETs for objects whose list was refused or broke: a role may grant `get` alone. */
const MOST_GUESSES = 20;
/** With `-n`: up to this many objects of a kind elsewhere are read one by one, and as many namespaces listed. */
const FEW = 12;

const isName = (name: string) => !/^\.\.?$|[/%<]/.test(name);

export class Requests {
  private confirmations = 0;
  private guesses = 0;

  constructor(
    private readonly catalogue: Catalogue,
    private readonly fetcher: Fetcher,
    private readonly namespace?: string,
  ) {}

  /** Returns how many kinds are too many to search. */
  start(): number {
    const { catalogue, fetcher, namespace } = this;
    const flux = catalogue.resources.filter(({ group }) => isFluxGroup(group));
    for (const resource of [...flux, ...catalogue.builtIn(...NAMESPACED, ...CLUSTER_WIDE)])
      fetcher.list(resource, namespace);
    if (namespace) {
      const leases = ['kube-controller-manager', 'kube-scheduler'].map((name) => kubeRef('Lease', 'kube-system', name));
      for (const ref of [kubeRef('Namespace', undefined, namespace), ...leases]) this.get(ref);
      for (const deployments of catalogue.builtIn('Deployment')) {
        fetcher.search(deployments, { metadataOnly: false });
        fetcher.list(deployments, 'flux-system');
      }
    } else for (const namespaces of catalogue.builtIn('Namespace')) fetcher.list(namespaces);

    const searchable = catalogue.resources.filter((resource) => this.isSearchable(resource));
    for (const resource of searchable.slice(0, MOST_SEARCHES)) this.search(resource);
    return Math.max(0, searchable.length - MOST_SEARCHES);
  }

  followUp(walk: Walk): void {
    if (this.namespace) this.listSurroundings(walk);
    for (const object of walk.kept) {
      if (isKube(object, 'Namespace') && isTerminating(object)) this.listContents(object);
      if (isKube(object, 'CustomResourceDefinition') && isTerminating(object)) {
        const resource = this.catalogue.named(object.metadata.name);
        if (resource) this.fetcher.list(resource, this.namespace);
      }
    }
    const stuck = [...walk.kept].filter((object) => isThirdParty(object) && isTroubled(object, walk.now));
    const groups = new Set(stuck.map(({ apiVersion }) => groupOf(apiVersion)));
    for (const resource of this.catalogue.resources) {
      if (groups.has(resource.group) && this.isSearchable(resource)) this.search(resource);
    }
    const wants = [...walk.wanted.values()].filter(({ ref }) => isName(ref.name));
    wants.sort((a, b) => Number(b.urgent) - Number(a.urgent));
    for (const [resource, alike] of indexBy(wants, ({ ref }) => this.catalogue.matching(ref)))
      this.seek(resource, alike);
    this.confirm(wants);
  }

  private get(ref: Ref): void {
    for (const resource of this.catalogue.matching(ref)) this.fetcher.get(resource, ref.namespace, ref.name);
  }

  private isSearchable(resource: Resource): boolean {
    const { group, namespaced } = resource;
    const mayBeManaged = isBuiltInGroup(group) ? SEARCHED_GROUPS.includes(group) : !group.endsWith('metrics.k8s.io');
    return mayBeManaged && (namespaced || !this.namespace) && !this.fetcher.stateOf(resource, this.namespace);
  }

  /** Metadata alone shows Flux's labels, owners and deletions, at a fraction of the size. */
  private search(resource: Resource): void {
    this.fetcher.search(resource, { namespace: this.namespace, metadataOnly: true });
  }

  private listIn(resource: Resource, namespaces: Iterable<string | undefined>): void {
    const unlisted = [...new Set(namespaces)].filter((namespace) => !this.fetcher.stateOf(resource, namespace));
    if (unlisted.length > FEW && !this.fetcher.stateOf(resource)) this.fetcher.list(resource);
    else for (const namespace of unlisted) this.fetcher.list(resource, namespace);
  }

  /** Objects of a kind that no list covers yet. */
  private seek(resource: Resource, wants: Want[]): void {
    const { fetcher, namespace } = this;
    if (!namespace) {
      fetcher.list(resource);
      return;
    }
    const refs = wants.map(({ ref }) => ref).filter((ref) => ref.namespace || !resource.namespaced);
    if (resource.namespaced && refs.some((ref) => ref.namespace === namespace)) fetcher.list(resource, namespace);
    const unlisted = refs.filter((ref) => !fetcher.stateOf(resource, ref.namespace));
    if (unlisted.length > FEW)
      this.listIn(
        resource,
        unlisted.map((ref) => ref.namespace),
      );
    else for (const ref of unlisted) fetcher.get(resource, ref.namespace, ref.name);
  }

  /** Lists are not atomic, so only a 404 proves that an object is missing. */
  private confirm(wants: Want[]): void {
    for (const { ref, urgent } of wants) {
      for (const resource of this.catalogue.matching(ref)) {
        if (resource.namespaced && !ref.namespace) continue;
        const state = this.fetcher.stateOf(resource, ref.namespace);
        const send = () => Number(this.fetcher.get(resource, ref.namespace, ref.name));
        if (state === 'complete' && this.confirmations < MOST_CONFIRMATIONS) this.confirmations += send();
        const isUnreadable = state === 'forbidden' || state === 'failed' || state === 'partial';
        if (isUnreadable && urgent && this.guesses < MOST_GUESSES) this.guesses += send();
      }
    }
  }

  /** The namespace controller says which kinds remain. */
  private listContents(namespace: KubeObject): void {
    const message = conditionOf(namespace, 'NamespaceContentRemaining')?.message ?? '';
    for (const [, word = ''] of message.matchAll(/ ([a-z0-9.-]{1,317}) has \d/g)) {
      const resource = this.catalogue.named(word.replace(/\.$/, ''));
      if (resource) this.fetcher.list(resource, namespace.metadata.name);
    }
  }

  /** With `-n`, what lies around a kept object elsewhere is found only by listing its namespace. */
  private listSurroundings(walk: Walk): void {
    const kindsAround = (object: KubeObject): KubeKind[] => {
      if (isController(object)) return [...WORKLOADS, ...AROUND_WORKLOADS, ...POLICIES, 'Service', 'Lease'];
      if (runsPods(object) || isKube(object, 'Service', 'CronJob')) return [...WORKLOADS, ...AROUND_WORKLOADS];
      if (isKube(object, 'PersistentVolumeClaim')) return ['Pod', 'Event'];
      return isTroubled(object, walk.now) ? ['Event'] : [];
    };
    const places = [...walk.followed].map((object) => ({
      namespace: object.metadata.namespace,
      kinds: kindsAround(object),
    }));
    for (const release of releasesIn(walk)) {
      places.push({ namespace: targetNamespaceOf(release), kinds: [...WORKLOADS, ...POLICIES, 'Service', 'Event'] });
      places.push({ namespace: storageNamespaceOf(release), kinds: ['Secret'] });
    }
    for (const [kind, where] of indexBy(places, ({ namespace, kinds }) => (namespace ? kinds : []))) {
      for (const resource of this.catalogue.builtIn(kind))
        this.listIn(
          resource,
          where.map(({ namespace }) => namespace),
        );
    }
  }
}
