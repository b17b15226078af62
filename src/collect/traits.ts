// What an object is, as far as choosing what to collect goes.
import { componentOf } from '../flux/controllers.ts';
import { isFluxGroup } from '../flux/kinds.ts';
import { conditionIf } from '../kube/conditions.ts';
import { isBuiltInGroup, isKube } from '../kube/kinds.ts';
import { kstatus } from '../kube/kstatus.ts';
import type { KubeObject } from '../kube/object.ts';
import { groupOf } from '../kube/ref.ts';

const DNS_NAME = /^(?:(?:rke2-)?coredns(?:-rke2-coredns)?|kube-dns|node-local-dns|dns-default)$/;
const CONTROL_PLANE = ['kube-controller-manager', 'kube-scheduler'];

export const isTerminating = (object: KubeObject): boolean => Boolean(object.metadata.deletionTimestamp);

export const isMachineMade = (object: KubeObject): boolean =>
  isKube(object, 'Event') ||
  (isKube(object, 'Pod', 'ReplicaSet', 'EndpointSlice') && 'ownerReferences' in object.metadata);

export function isThirdParty({ apiVersion }: KubeObject): boolean {
  const group = groupOf(apiVersion);
  return !isBuiltInGroup(group) && !isFluxGroup(group);
}

/** kstatus passes a Pod that has failed and a resource that is not Synced; neither is well. */
export function isTroubled(object: KubeObject, now: number): boolean {
  if (isKube(object, 'Pod') && object.status?.phase === 'Failed') return true;
  return kstatus(object, now).status !== 'Current' || conditionIf(object, 'Synced', 'False') !== undefined;
}

export const isController = (object: KubeObject): boolean =>
  isKube(object, 'Deployment', 'StatefulSet', 'Pod') && componentOf(object) !== undefined;

export const isClusterDns = (object: KubeObject): boolean =>
  isKube(object, 'Deployment', 'DaemonSet', 'Service', 'ConfigMap') &&
  [object.metadata.name, object.metadata.labels?.['k8s-app'] ?? ''].some((name) => DNS_NAME.test(name));

/** The Lease, or where the cluster shows it the Pod, of kube-controller-manager or kube-scheduler. */
export function controlPlanePartOf(object: KubeObject): string | undefined {
  const { namespace, name, labels } = object.metadata;
  if (namespace !== 'kube-system' || !isKube(object, 'Lease', 'Pod')) return undefined;
  return CONTROL_PLANE.find((part) => part === name || part === labels?.component);
}
