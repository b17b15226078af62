// Which containers' logs to read, the most telling first.
import type { PodLog } from '../bundle/snapshot.ts';
import { componentOf, managerContainerOf } from '../flux/controllers.ts';
import { groupBy } from '../kube/collections.ts';
import { isKube } from '../kube/kinds.ts';
import type { KubeObject } from '../kube/object.ts';
import { HOUR, parseTime } from '../kube/time.ts';
import { type ContainerStatus, containerStatusesOf, type Pod, restartsOf } from '../kube/workloads.ts';
import type { Selection } from './select.ts';
import { isTroubled } from './traits.ts';

export interface LogRequest extends Omit<PodLog, 'source' | 'text' | 'cut'> {
  /** The Flux controller that writes it. */
  component?: string;
  /** An operator's lines about one object lie further back than a failing pod's last words. */
  isWitness?: boolean;
}

const PODS_PER_OWNER = 2;
const RECENT = 6 * HOUR;

const hasRunBefore = ({ restartCount, lastState }: ContainerStatus) => Boolean(restartCount || lastState?.terminated);

function crashedLately({ lastState }: ContainerStatus, now: number): boolean {
  const { exitCode, finishedAt } = lastState?.terminated ?? {};
  return Boolean(exitCode) && now - (parseTime(finishedAt) ?? now) < RECENT;
}

/** A container that never started has no log, and asking for it is an error. */
function logsOf(pod: Pod, containers: ContainerStatus[], traits: Pick<LogRequest, 'role' | 'component' | 'isWitness'>) {
  const { namespace = '', name } = pod.metadata;
  return containers.flatMap((status): LogRequest[] => {
    const request = { namespace, pod: name, container: status.name ?? '', ...traits };
    const hasStarted = !status.state?.waiting || hasRunBefore(status);
    return [
      ...(hasStarted ? [{ ...request, previous: false }] : []),
      ...(hasRunBefore(status) ? [{ ...request, previous: true }] : []),
    ];
  });
}

/** A pod on a node may not have reported its containers yet. */
function containersIn(pod: Pod): ContainerStatus[] {
  const statuses = containerStatusesOf(pod);
  return statuses.length > 0 || !pod.spec?.nodeName
    ? statuses
    : (pod.spec.containers ?? []).map(({ name }) => ({ name }));
}

export function planControllerLog(pod: Pod): LogRequest[] {
  const manager = containersIn(pod).filter(({ name }) => name === managerContainerOf(pod)?.name);
  return logsOf(pod, manager, { role: 'controller', component: componentOf(pod) });
}

function failingContainers(pod: Pod, now: number): ContainerStatus[] {
  const all = containerStatusesOf(pod).filter(({ state }) => state?.terminated?.exitCode !== 0);
  const crashed = all.filter((status) => crashedLately(status, now));
  // A Job that hangs looks like a healthy pod.
  if (pod.metadata.ownerReferences?.some(({ kind }) => kind === 'Job')) return all;
  return isTroubled(pod, now) ? all.filter((status) => !status.ready || crashed.includes(status)) : crashed;
}

/** Replicas fail alike. */
function aFewPerOwner(pods: Pod[], now: number): Pod[] {
  const urgency = (pod: Pod) => Number(isTroubled(pod, now)) + Math.min(restartsOf(pod), 999) / 1000;
  const ranked = pods.toSorted((a, b) => urgency(b) - urgency(a));
  const families = groupBy(ranked, ({ metadata }) => metadata.ownerReferences?.[0]?.uid ?? metadata.uid);
  return [...families.values()].flatMap((family) => family.slice(0, PODS_PER_OWNER));
}

export function planWorkloadLogs({ walk, delivery, witnesses }: Selection): LogRequest[] {
  const { now, relations } = walk;
  const podsAmong = (objects: Iterable<KubeObject>): Pod[] => [...objects].filter((object) => isKube(object, 'Pod'));
  const watched = podsAmong(witnesses.flatMap((object) => relations.podsUnder(object)));
  const failing = podsAmong(delivery).filter((pod) => failingContainers(pod, now).length > 0);
  return [
    ...aFewPerOwner(watched, now).flatMap((pod) =>
      logsOf(pod, containersIn(pod), { role: 'workload', isWitness: true }),
    ),
    ...aFewPerOwner(failing, now).flatMap((pod) => logsOf(pod, failingContainers(pod, now), { role: 'workload' })),
  ];
}
