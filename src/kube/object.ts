export type Labels = Record<string, string>;

export interface Condition {
  type: string;
  status?: string;
  reason?: string;
  message?: string;
  observedGeneration?: number;
  lastTransitionTime?: string;
  lastUpdateTime?: string;
}

export interface OwnerReference {
  apiVersion?: string;
  kind?: string;
  name?: string;
  uid?: string;
  controller?: boolean;
}

/** A `managedFields` entry, with its field tree flattened to paths such as `spec.containers[name=app].image`. */
export interface FieldWrite {
  manager?: string;
  operation?: string;
  subresource?: string;
  time?: string;
  paths?: string[];
}

export interface ObjectMeta {
  name: string;
  namespace?: string;
  uid?: string;
  generation?: number;
  creationTimestamp?: string;
  deletionTimestamp?: string;
  labels?: Labels;
  annotations?: Labels;
  finalizers?: string[];
  ownerReferences?: OwnerReference[];
  managedFields?: FieldWrite[];
}

export interface CommonStatus {
  observedGeneration?: number;
  conditions?: Condition[];
}

/** Only the identity is certain: any other field may be missing from a bundle. */
export interface KubeObject<Spec = object, Status = object> {
  apiVersion: string;
  kind: string;
  metadata: ObjectMeta;
  spec?: Spec;
  status?: Status & CommonStatus;
}

export const isRecord = (value: unknown): value is Record<string, unknown> =>
  typeof value === 'object' && value !== null && !Array.isArray(value);

const splitPaths = new Map<string, string[]>();

function gather(value: unknown, keys: string[], depth: number, found: unknown[]): unknown[] {
  const key = keys[depth];
  if (value === undefined || value === null) return found;
  if (Array.isArray(value) && depth > 0) for (const item of value) gather(item, keys, depth, found);
  else if (key === undefined) found.push(value);
  else if (isRecord(value)) gather(value[key], keys, depth + 1, found);
  return found;
}

/** Every value at a dotted path. Arrays on the way, and at the end, are flattened. */
export function valuesAt(root: unknown, path: string): unknown[] {
  let keys = splitPaths.get(path);
  if (!keys) {
    keys = path.split('.');
    splitPaths.set(path, keys);
  }
  return gather(root, keys, 0, []);
}

export function textAt(root: unknown, path: string): string | undefined {
  const value = valuesAt(root, path)[0];
  return typeof value === 'string' && value !== '' ? value : undefined;
}
