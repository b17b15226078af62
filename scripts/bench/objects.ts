// Makers for the objects of a generated fleet, as their controllers would have left them.
import { createHash } from 'node:crypto';
import { isRecord, type KubeObject, type Labels } from '../../src/kube/object.ts';
import { groupOf } from '../../src/kube/ref.ts';
import { formatTime, MINUTE } from '../../src/kube/time.ts';
import { NODE_NAME } from '../control-plane/kubelet.ts';

export type Made = KubeObject<Record<string, unknown>, Record<string, unknown>> & Record<string, unknown>;

const now = Date.now();

export const minutesAgo = (minutes: number): string => formatTime(now - minutes * MINUTE);
export const hex = (seed: string, length = 64): string =>
  createHash('sha256').update(seed).digest('hex').slice(0, length);

export const condition = (type: string, status: 'True' | 'False', reason: string, message = '') => ({
  type,
  status,
  reason,
  message,
  lastTransitionTime: minutesAgo(25),
});

/** `path` is `namespace/name`, or a name alone. */
export function make(
  apiVersion: string,
  kind: string,
  path: string,
  fields: Partial<Made> = {},
  labels?: Labels,
): Made {
  const [name = '', namespace] = path.split('/').reverse();
  const uid = hex(kind + path, 32).replace(/^(.{8})(.{4})(.{4})(.{4})/, '$1-$2-$3-$4-');
  const metadata = { name, namespace, uid, generation: 1, creationTimestamp: minutesAgo(40_000), labels };
  return { apiVersion, kind, metadata, ...fields };
}

const fieldTree = (value: unknown): object =>
  isRecord(value) || Array.isArray(value)
    ? Object.fromEntries(Object.entries(value).map(([key, inner]) => [`f:${key}`, fieldTree(inner)]))
    : {};

/** `managedFields` are about half of what a real server sends. */
export function withManagedFields(object: Made): Made {
  const { apiVersion, metadata, spec, status } = object;
  const write = {
    manager: 'controller',
    operation: 'Update',
    apiVersion,
    time: minutesAgo(90),
    fieldsType: 'FieldsV1',
  };
  const managedFields = [{ ...write, fieldsV1: fieldTree({ spec, status }) }];
  return { ...object, metadata: { ...metadata, managedFields } };
}

/** Labels the objects as applied by `manager`, and lists them in its inventory. */
export function manage(manager: Made, objects: Made[]): void {
  const group = groupOf(manager.apiVersion);
  const { name, namespace = '' } = manager.metadata;
  const entries = objects.map(({ apiVersion, kind, metadata }) => {
    metadata.labels = { ...metadata.labels, [`${group}/name`]: name, [`${group}/namespace`]: namespace };
    return { id: `${metadata.namespace ?? ''}_${metadata.name}_${groupOf(apiVersion)}_${kind}`, v: 'v1' };
  });
  manager.status = { ...manager.status, inventory: { entries } };
}

function ownedBy({ apiVersion, kind, metadata: { name, uid } }: Made, object: Made): Made {
  object.metadata.ownerReferences = [{ apiVersion, kind, name, uid, controller: true }];
  return object;
}

function podStatus({ name, image }: { name: string; image: string }, crashing: boolean) {
  const terminated = { exitCode: 137, reason: 'OOMKilled', startedAt: minutesAgo(4), finishedAt: minutesAgo(3) };
  const state = crashing
    ? { restartCount: 12, state: { waiting: { reason: 'CrashLoopBackOff' } }, lastState: { terminated } }
    : { restartCount: 0, state: { running: { startedAt: minutesAgo(90) } } };
  const conditions = [
    ...['PodScheduled', 'Initialized'].map((type) => condition(type, 'True', '')),
    ...['ContainersReady', 'Ready'].map((type) => condition(type, crashing ? 'False' : 'True', '')),
  ];
  return {
    phase: 'Running',
    conditions,
    containerStatuses: [{ name, image, imageID: '', ready: !crashing, ...state }],
  };
}

/** A Deployment, with its ReplicaSet and Pods `below` it. */
export function workload(path: string, container: { name: string; image: string }, replicas: number, crashing = false) {
  const labels = { app: path.split('/')[1] ?? '' };
  const resources = { limits: { memory: '256Mi' }, requests: { cpu: '50m', memory: '128Mi' } };
  const podSpec = { containers: [{ ...container, resources, env: [{ name: 'LOG_LEVEL', value: 'info' }] }] };
  const spec = { replicas, selector: { matchLabels: labels }, template: { metadata: { labels }, spec: podSpec } };
  const ready = crashing ? 0 : replicas;
  const counts = { observedGeneration: 1, replicas, readyReplicas: ready, availableReplicas: ready };
  const conditions = crashing
    ? [
        condition('Available', 'False', 'MinimumReplicasUnavailable'),
        condition('Progressing', 'False', 'ProgressDeadlineExceeded'),
      ]
    : [
        condition('Available', 'True', 'MinimumReplicasAvailable'),
        condition('Progressing', 'True', 'NewReplicaSetAvailable'),
      ];

  const deployment = make('apps/v1', 'Deployment', path, {
    spec,
    status: { ...counts, updatedReplicas: replicas, conditions },
  });
  const setPath = `${path}-${hex(path, 10)}`;
  const setStatus = { ...counts, fullyLabeledReplicas: replicas };
  const set = ownedBy(deployment, make('apps/v1', 'ReplicaSet', setPath, { spec, status: setStatus }, labels));
  const pods = Array.from({ length: replicas }, (_, index) => {
    const fields = { spec: { ...podSpec, nodeName: NODE_NAME }, status: podStatus(container, crashing) };
    return ownedBy(set, make('v1', 'Pod', `${setPath}-${hex(setPath + index, 5)}`, fields, labels));
  });
  return { deployment, pods, below: [set, ...pods] };
}
