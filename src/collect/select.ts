// Chooses what the snapshot keeps. It reads only the store, and runs again whenever more has arrived.
import type { Gap } from '../bundle/snapshot.ts';
import { isFluxObject } from '../flux/kinds.ts';
import { operatorsOf } from '../flux/operators.ts';
import { managerOf } from '../flux/ownership.ts';
import { groupBy } from '../kube/collections.ts';
import { conditionIf, conditionsOf } from '../kube/conditions.ts';
import { lastSeen } from '../kube/events.ts';
import { isKube } from '../kube/kinds.ts';
import type { KubeObject } from '../kube/object.ts';
import type { Ref } from '../kube/ref.ts';
import { isReleasePart } from './releases.ts';
import type { Store } from './store.ts';
import {
  controlPlanePartOf,
  isClusterDns,
  isController,
  isTerminating,
  isThirdParty,
  isTroubled,
  runsPods,
} from './traits.ts';
import { Walk } from './walk.ts';

export interface Selection {
  walk: Walk;
  /** Kept because Flux manages or needs it. Only among these does a failing pod give up its log. */
  delivery: Set<KubeObject>;
  /** Objects whose pods' logs matter even while those pods look well. */
  witnesses: KubeObject[];
  gaps: Gap[];
}

const MOST_LEFTOVERS = 5000;
const FAILED_LOOKUP = /\blookup \S+(?: on \S+)?: |no such host|server misbehaving/;

const isClusterFact = (object: KubeObject) =>
  isKube(object, 'APIService')
    ? Boolean(object.spec?.service)
    : isKube(
        object,
        'Node',
        'StorageClass',
        'CustomResourceDefinition',
        'MutatingWebhookConfiguration',
        'ValidatingWebhookConfiguration',
      );

const isNamespaceFact = (object: KubeObject) => isKube(object, 'ResourceQuota', 'LimitRange', 'NetworkPolicy');

/** Pruning a namespace destroys its volumes, whoever made them. */
const isAtStake = (object: KubeObject) => isKube(object, 'Namespace', 'PersistentVolumeClaim', 'PersistentVolume');

/** The network and storage plugins run as these. */
const isNodeAgent = (object: KubeObject) => isKube(object, 'DaemonSet') && object.metadata.namespace === 'kube-system';

const servesFlux = (object: KubeObject) =>
  isKube(object, 'Service', 'ServiceAccount', 'Lease') || object.kind === 'Ingress';

/** The third-party controllers that stuck objects wait for. */
function operatorsBehind(walk: Walk): KubeObject[] {
  const hasForeignFinalizer = ({ metadata }: KubeObject) =>
    metadata.finalizers?.some((name) => name.includes('.') && !/^(?:kubernetes\.io\/|finalizers\.fluxcd)/.test(name));
  const stuck = [...walk.kept].filter((object) =>
    isThirdParty(object) ? isTroubled(object, walk.now) : isTerminating(object) && hasForeignFinalizer(object),
  );
  const alike = groupBy(stuck, ({ apiVersion, kind, metadata }) => `${apiVersion} ${kind} ${metadata.finalizers}`);
  const workloads = alike.size > 0 ? walk.store.ofKind('Deployment', 'StatefulSet') : [];
  return [...alike.values()].flatMap(([first]) => (first ? operatorsOf(first, workloads).slice(0, 4) : []));
}

function eventsToKeep(walk: Walk, bounded: (what: string, objects: KubeObject[]) => KubeObject[]): KubeObject[] {
  // A rollback or a hook's deletion policy removes the failed objects, and leaves only their events.
  const strays = walk.relations.eventsAbout(undefined).filter((event) => walk.inScope(event));
  strays.sort((a, b) => Number(b.type === 'Warning') - Number(a.type === 'Warning') || lastSeen(b) - lastSeen(a));
  const ofKept: KubeObject[] = [];
  for (const object of walk.kept) for (const event of walk.relations.eventsAbout(object)) ofKept.push(event);
  return ofKept.concat(bounded('events about objects that are gone or were not listed', strays));
}

export function select(store: Store, options: { namespace?: string; includes: Ref[]; now: number }): Selection {
  const walk = new Walk(store, options.now, options.namespace);
  const objects = store.objects();
  let unfollowed = objects;
  function others(test: (object: KubeObject) => unknown): KubeObject[] {
    unfollowed = unfollowed.filter((object) => !walk.followed.has(object));
    return unfollowed.filter(test);
  }
  const inScope = (test: (object: KubeObject) => unknown) => others((object) => walk.inScope(object) && test(object));
  const namespacesOf = (members: KubeObject[]) => new Set(members.map(({ metadata }) => metadata.namespace));
  const gaps: Gap[] = [];
  function bounded(what: string, leftovers: KubeObject[]): KubeObject[] {
    if (leftovers.length > MOST_LEFTOVERS)
      gaps.push({ what, why: `${MOST_LEFTOVERS} of ${leftovers.length} were kept` });
    return leftovers.slice(0, MOST_LEFTOVERS);
  }

  const included = walk.resolve(options.includes);
  const controllers = store.ofKind('Deployment', 'StatefulSet', 'Pod').filter(isController);
  const fluxNamespaces = namespacesOf(controllers);
  walk.follow([...inScope(isFluxObject), ...included, ...controllers]);
  walk.follow(inScope(managerOf));
  walk.follow(others(isReleasePart(walk)));
  walk.follow(others((object) => fluxNamespaces.has(object.metadata.namespace) && servesFlux(object)));
  walk.follow(others((object) => isNamespaceFact(object) || controlPlanePartOf(object)));
  // With `-n`, the servers of every webhook would take in much of the cluster. An error leads to the one that matters.
  const facts = others(isClusterFact);
  walk.keepAlone(facts);
  walk.follow(options.namespace ? facts.filter((fact) => conditionIf(fact, 'Available', 'False')) : facts);

  const lookupFails = [...walk.kept].some(
    (object) => isFluxObject(object) && conditionsOf(object).some(({ message }) => FAILED_LOOKUP.test(message ?? '')),
  );
  const dns = objects.filter((object) => isClusterDns(object) && (lookupFails || walk.inScope(object)));
  walk.follow(dns);
  const delivery = new Set(walk.followed);

  walk.keepAlone(inScope((object) => isAtStake(object) || isNodeAgent(object)));
  const doomed = new Set<string | undefined>();
  for (const namespace of store.ofKind('Namespace')) {
    if (walk.kept.has(namespace) && isTerminating(namespace)) doomed.add(namespace.metadata.name);
  }
  const uids = new Set(objects.map(({ metadata }) => metadata.uid));
  const isOrphan = ({ metadata }: KubeObject) => metadata.ownerReferences?.some(({ uid }) => !uids.has(uid));
  const isHeld = (object: KubeObject) =>
    doomed.has(object.metadata.namespace) || (walk.inScope(object) && isTerminating(object));
  const isFailing = (object: KubeObject) => runsPods(object) && isTroubled(object, walk.now);
  walk.follow(bounded('terminating objects', others(isHeld)));
  walk.follow(bounded('objects whose owner is gone', inScope(isOrphan)));
  walk.follow(bounded('failing workloads that Flux does not manage', inScope(isFailing)));

  const operators = operatorsBehind(walk);
  walk.follow(operators);
  const operatorNamespaces = namespacesOf(operators);
  walk.keepAlone(store.ofKind('Lease').filter(({ metadata }) => operatorNamespaces.has(metadata.namespace)));
  const hasOrphans = store.ofKind('ReplicaSet').some((set) => walk.kept.has(set) && isOrphan(set));
  const collectors = hasOrphans ? objects.filter((part) => controlPlanePartOf(part) === 'kube-controller-manager') : [];

  walk.keepAlone(eventsToKeep(walk, bounded));
  return { walk, delivery, witnesses: [...included, ...operators, ...(lookupFails ? dns : []), ...collectors], gaps };
}
