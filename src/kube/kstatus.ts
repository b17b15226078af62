// The health of an object as Flux's health checks see it (kstatus, plus Flux's own reader for Jobs).
import { conditionIf, conditionOf, conditionsOf } from './conditions.ts';
import { isKube, type KubeKinds } from './kinds.ts';
import type { Condition, KubeObject } from './object.ts';
import { parseTime, SECOND } from './time.ts';
import type { Pod, Workload } from './workloads.ts';

export interface Health {
  status: 'Current' | 'InProgress' | 'Failed' | 'Terminating';
  why: string;
}

const CURRENT: Health = { status: 'Current', why: 'ready' };
const NO_DEADLINE = 2 ** 31 - 1;
const SCHEDULING_WINDOW = 15 * SECOND;

const inProgress = (why: string): Health => ({ status: 'InProgress', why });
const failed = (why: string): Health => ({ status: 'Failed', why });
const wording = ({ type, status, reason, message }: Condition) => message || reason || `${type}=${status}`;

/** In progress on the first counter that is below `wanted`. */
function shortOf(wanted: number, counters: Record<string, number | undefined>): Health | undefined {
  const short = Object.entries(counters).find(([, count = 0]) => count < wanted);
  return short && inProgress(`${short[1] ?? 0} of ${wanted} ${short[0]}`);
}

const surplus = (wanted: number, replicas = 0) =>
  replicas > wanted ? inProgress(`${replicas} pods where ${wanted} wanted`) : undefined;

function deployment(object: Workload): Health {
  const { spec, status = {} } = object;
  const wanted = spec?.replicas ?? 1;
  const progressing = conditionOf(object, 'Progressing');
  if (progressing?.reason === 'ProgressDeadlineExceeded') return failed('progress deadline exceeded');
  const counted =
    shortOf(wanted, { created: status.replicas, updated: status.updatedReplicas }) ??
    surplus(wanted, status.replicas) ??
    shortOf(wanted, { ready: status.readyReplicas }) ??
    shortOf(status.updatedReplicas ?? 0, { available: status.availableReplicas });
  if (counted) return counted;
  const hasDeadline = (spec?.progressDeadlineSeconds ?? NO_DEADLINE) !== NO_DEADLINE;
  const rolledOut = progressing?.status === 'True' && progressing.reason === 'NewReplicaSetAvailable';
  if (hasDeadline && !rolledOut) return inProgress('rollout not complete');
  return conditionIf(object, 'Available', 'True') ? CURRENT : inProgress('not available');
}

function statefulSet({ spec, status = {} }: Workload): Health {
  if (spec?.updateStrategy?.type === 'OnDelete') return CURRENT;
  const wanted = spec?.replicas ?? 1;
  const counted =
    shortOf(wanted, { ready: status.readyReplicas, created: status.replicas }) ?? surplus(wanted, status.replicas);
  if (counted) return counted;
  const partition = spec?.updateStrategy?.rollingUpdate?.partition;
  if (partition !== undefined) return shortOf(wanted - partition, { updated: status.updatedReplicas }) ?? CURRENT;
  const rolledOut = status.currentRevision === status.updateRevision;
  return (
    shortOf(wanted, { current: status.currentReplicas }) ?? (rolledOut ? CURRENT : inProgress('rollout not complete'))
  );
}

function daemonSet({ metadata, status = {} }: Workload): Health {
  const wanted = status.desiredNumberScheduled;
  if (metadata.generation === undefined || status.observedGeneration === undefined || wanted === undefined) {
    return inProgress('no status yet');
  }
  const { currentNumberScheduled: scheduled, updatedNumberScheduled: updated, numberAvailable, numberReady } = status;
  return shortOf(wanted, { scheduled, updated, ready: numberReady, available: numberAvailable }) ?? CURRENT;
}

function replicaSet(object: Workload): Health {
  if (conditionIf(object, 'ReplicaFailure', 'True')) return inProgress('cannot create pods');
  const wanted = object.spec?.replicas ?? 1;
  const { fullyLabeledReplicas, availableReplicas, readyReplicas, replicas } = object.status ?? {};
  const counters = { created: fullyLabeledReplicas, ready: readyReplicas, available: availableReplicas };
  return shortOf(wanted, counters) ?? surplus(wanted, replicas) ?? CURRENT;
}

function pod(object: Pod, now: number): Health {
  const { phase, containerStatuses = [] } = object.status ?? {};
  if (phase === 'Succeeded' || phase === 'Failed') return CURRENT;
  if (phase === 'Running') {
    if (conditionIf(object, 'Ready', 'True')) return CURRENT;
    const crashing = containerStatuses.some(({ state }) => state?.waiting?.reason === 'CrashLoopBackOff');
    return crashing ? failed('crash-looping') : inProgress('running but not ready');
  }
  const unschedulable = conditionIf(object, 'PodScheduled', 'False')?.reason === 'Unschedulable';
  const age = now - (parseTime(object.metadata.creationTimestamp) ?? 0);
  return phase === 'Pending' && unschedulable && age > SCHEDULING_WINDOW
    ? failed('unschedulable')
    : inProgress('pending');
}

function job(object: Workload): Health {
  const failure = conditionIf(object, 'Failed', 'True');
  if (conditionIf(object, 'Complete', 'True')) return CURRENT;
  if (failure) return failed(failure.reason ?? 'failed');
  return object.spec?.suspend ? CURRENT : inProgress('not finished');
}

function crd(object: KubeObject): Health {
  for (const condition of conditionsOf(object)) {
    const { type, status, reason } = condition;
    if (type === 'Established' && status === 'True') return CURRENT;
    const refused = type === 'NamesAccepted' || (type === 'Established' && reason !== 'Installing');
    if (refused && status === 'False') return failed(wording(condition));
  }
  return inProgress('not established');
}

const service = ({ spec }: KubeKinds['Service']) =>
  spec?.type === 'LoadBalancer' && !spec.clusterIP ? inProgress('no cluster IP') : CURRENT;

/** Whether the object's controller has yet to report on the latest spec. */
export function hasStaleGeneration({ metadata, status }: KubeObject): boolean {
  const observed = status?.observedGeneration;
  return metadata.generation !== undefined && typeof observed === 'number' && observed !== metadata.generation;
}

export function kstatus(object: KubeObject, now: number): Health {
  if (isKube(object, 'Job')) return job(object);
  if (object.metadata.deletionTimestamp) return { status: 'Terminating', why: 'terminating' };
  if (hasStaleGeneration(object)) {
    return inProgress(`generation ${object.metadata.generation}, observed ${object.status?.observedGeneration}`);
  }
  for (const condition of conditionsOf(object)) {
    if (condition.status !== 'True') continue;
    if (condition.type === 'Reconciling') return inProgress(wording(condition));
    if (condition.type === 'Stalled') return failed(wording(condition));
  }
  if (isKube(object, 'Deployment')) return deployment(object);
  if (isKube(object, 'StatefulSet')) return statefulSet(object);
  if (isKube(object, 'DaemonSet')) return daemonSet(object);
  if (isKube(object, 'ReplicaSet')) return replicaSet(object);
  if (isKube(object, 'Pod')) return pod(object, now);
  if (isKube(object, 'Service')) return service(object);
  if (isKube(object, 'CustomResourceDefinition')) return crd(object);
  if (isKube(object, 'PersistentVolumeClaim')) {
    return object.status?.phase === 'Bound' ? CURRENT : inProgress(object.status?.phase ?? 'not bound');
  }
  const ready = conditionOf(object, 'Ready');
  return ready?.status === 'False' || ready?.status === 'Unknown' ? inProgress(wording(ready)) : CURRENT;
}
