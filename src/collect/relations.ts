// The objects that point at one object, or that its selector picks. Indexed once, so that a walk stays linear.
import { type KubeEvent, subjectOf } from '../kube/events.ts';
import { isKube } from '../kube/kinds.ts';
import type { KubeObject, Labels } from '../kube/object.ts';
import { compareText, pathOf } from '../kube/ref.ts';
import { selects } from '../kube/selector.ts';
import { claimsOf, type Workload } from '../kube/workloads.ts';
import { indexBy } from './index-by.ts';
import { scaleTargetsOf } from './links.ts';
import type { Store } from './store.ts';

const IDLE_REPLICA_SETS = 2;

const podLabelsOf = (object: KubeObject): Labels | undefined =>
  object.kind === 'Pod' ? object.metadata.labels : (object as Workload).spec?.template?.metadata?.labels;

const labelKeys = (namespace: string | undefined, labels: Labels = {}) =>
  Object.entries(labels).map(([key, value]) => `${namespace}/${key}=${value}`);

const isIdleReplicaSet = (object: KubeObject) =>
  isKube(object, 'ReplicaSet') && object.spec?.replicas === 0 && !object.status?.replicas;

const newestFirst = (a: KubeObject, b: KubeObject) =>
  compareText(b.metadata.creationTimestamp ?? '', a.metadata.creationTimestamp ?? '');

export class Relations {
  private readonly byOwner: Map<string | undefined, KubeObject[]>;
  private readonly byPodLabel: Map<string, KubeObject[]>;
  private readonly byClaim: Map<string, KubeObject[]>;
  private readonly byService: Map<string, KubeObject[]>;
  private readonly byScaleTarget: Map<KubeObject | undefined, KubeObject[]>;
  private readonly bySubject: Map<KubeObject | undefined, KubeEvent[]>;

  constructor(store: Store) {
    this.byOwner = indexBy(
      store.objects(),
      ({ metadata }) => metadata.ownerReferences?.map(({ uid = '' }) => uid) ?? [],
    );
    this.byPodLabel = indexBy(store.ofKind('Pod', 'Deployment', 'StatefulSet', 'DaemonSet'), (object) =>
      labelKeys(object.metadata.namespace, podLabelsOf(object)),
    );
    this.byClaim = indexBy(store.ofKind('Pod'), (pod) =>
      claimsOf(pod).map((name) => pathOf({ ...pod.metadata, name })),
    );
    this.byService = indexBy(store.ofKind('EndpointSlice'), ({ metadata: { namespace, labels } }) => [
      pathOf({ namespace, name: labels?.['kubernetes.io/service-name'] ?? '' }),
    ]);
    this.byScaleTarget = indexBy(store.ofKind('HorizontalPodAutoscaler'), (scaler) =>
      scaleTargetsOf(scaler).map((ref) => store.find(ref)),
    );
    this.bySubject = indexBy(store.ofKind('Event'), (event) => {
      const subject = subjectOf(event);
      return [subject && store.find(subject)];
    });
  }

  /** Without an object: the events whose subject is gone, or of a kind that was not listed. */
  eventsAbout(object: KubeObject | undefined): KubeEvent[] {
    return this.bySubject.get(object) ?? [];
  }

  /** What it owns, selects, is scaled by or is mounted by. */
  dependantsOf(object: KubeObject): KubeObject[] {
    if (isKube(object, 'Node', 'Namespace')) return [];
    const children = this.childrenOf(object);
    if (isKube(object, 'PersistentVolumeClaim'))
      return children.concat(this.byClaim.get(pathOf(object.metadata)) ?? []);
    if (isKube(object, 'Service')) {
      const slices = this.byService.get(pathOf(object.metadata)) ?? [];
      return children.concat(slices, this.selectedBy(object, object.spec?.selector));
    }
    const scalers = this.byScaleTarget.get(object);
    return scalers ? children.concat(scalers) : children;
  }

  /** The object itself, or the pods anywhere below it. */
  podsUnder(root: KubeObject): KubeObject[] {
    const family = new Set([root]);
    for (const member of family) for (const dependant of this.dependantsOf(member)) family.add(dependant);
    return [...family].filter((object) => isKube(object, 'Pod'));
  }

  private childrenOf({ metadata: { uid } }: KubeObject): KubeObject[] {
    const children = this.byOwner.get(uid) ?? [];
    if (children.length <= IDLE_REPLICA_SETS) return children;
    const latestIdle = children.filter(isIdleReplicaSet).sort(newestFirst).slice(0, IDLE_REPLICA_SETS);
    return children.filter((child) => !isIdleReplicaSet(child)).concat(latestIdle);
  }

  private selectedBy({ metadata }: KubeObject, matchLabels: Labels | undefined): KubeObject[] {
    const matches = labelKeys(metadata.namespace, matchLabels).map((key) => this.byPodLabel.get(key) ?? []);
    const [rarest = []] = matches.sort((a, b) => a.length - b.length);
    return rarest.filter((candidate) => selects({ matchLabels }, podLabelsOf(candidate)));
  }
}
