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

/** Every value at a dotted path. Arrays on the way, and at the end, are flattened. */
export function valuesAt(root: unknown, path: string): unknown[] {
  let values = [root];
  for (const key of path.split('.')) values = values.flatMap((value) => (isRecord(value) ? (value[key] ?? []) : []));
  return values;
}

export function textAt(root: unknown, path: string): string | undefined {
  const [value] = valuesAt(root, path);
  return typeof value === 'string' && value !== '' ? value : undefined;
}
