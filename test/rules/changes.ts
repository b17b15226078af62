import { formatTime, parseDuration } from '../../src/kube/time.ts';

export const NOW = Date.parse('2026-03-02T12:00:00Z');
export const HEAD = `main@sha1:${'a1'.repeat(20)}`;
export const EARLIER = `main@sha1:${'b2'.repeat(20)}`;

export const ago = (duration) => formatTime(NOW - parseDuration(duration));

/** Merges objects deeply. An array replaces, and undefined removes. */
export function patch(target, changes = {}) {
  for (const [key, value] of Object.entries(changes)) {
    if (value === undefined) delete target[key];
    else target[key] = value?.constructor === Object ? patch(target[key] ?? {}, value) : value;
  }
  return target;
}

export function setCondition(object, type, status, reason = '', message = '', age = '20m') {
  const others = (object.status?.conditions ?? []).filter((condition) => condition.type !== type);
  const condition = {
    type,
    status,
    reason,
    message,
    lastTransitionTime: ago(age),
    observedGeneration: object.metadata.generation,
  };
  return patch(object, { status: { conditions: [...others, condition] } });
}

export const fail = (object, reason, message, age = '4m') =>
  setCondition(object, 'Ready', 'False', reason, message, age);

const idOf = ({ kind, metadata }) => [kind, metadata.namespace, metadata.name].filter(Boolean).join('/');

export const timesOutOn = (waiter, object, status = 'InProgress') =>
  fail(
    waiter,
    'HealthCheckFailed',
    `health check failed after 5m0s: timeout waiting for: [${idOf(object)} status: '${status}']`,
  );

export const awaits = (object, dependency, age = '1h') =>
  fail(
    patch(object, { spec: { dependsOn: [{ name: dependency }] } }),
    'DependencyNotReady',
    `dependency '${object.metadata.namespace}/${dependency}' is not ready`,
    age,
  );

export function checking(kustomization, age, timeout = '1h0m0s') {
  patch(kustomization, { spec: { timeout, wait: kustomization.spec.healthChecks ? undefined : true } });
  setCondition(
    kustomization,
    'Reconciling',
    'True',
    'Progressing',
    `Running health checks for revision ${HEAD} with a timeout of ${timeout}`,
    age,
  );
  return setCondition(kustomization, 'Ready', 'Unknown', 'Progressing', 'Reconciliation in progress', age);
}

/** A failed upgrade after which the release has no attempts left. */
export function failUpgrade(release, error, age = '10m') {
  const { namespace, name } = release.metadata;
  const message = `Helm upgrade failed for release ${namespace}/${name} with chart ${name}@2.0.0: ${error}`;
  setCondition(release, 'Stalled', 'True', 'RetriesExceeded', 'Failed to upgrade after 1 attempt(s)', age);
  setCondition(release, 'Released', 'False', 'UpgradeFailed', message, age);
  return fail(release, 'UpgradeFailed', message, age);
}

export const deleted = (object, age, ...finalizers) =>
  patch(object, {
    metadata: {
      deletionTimestamp: ago(age),
      finalizers: finalizers.length > 0 ? finalizers : object.metadata.finalizers,
    },
  });

export function written(object, manager, age, fields, subresource) {
  const entry = { manager, operation: 'Update', time: ago(age), subresource, fieldsType: 'FieldsV1', fieldsV1: fields };
  return patch(object, { metadata: { managedFields: [...(object.metadata.managedFields ?? []), entry] } });
}

export const untouched = (object) => Object.assign(object, { status: { observedGeneration: -1 } });
