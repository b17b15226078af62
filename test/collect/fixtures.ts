import { condition, make, manage, minutesAgo, workload } from '../../scripts/bench/objects.ts';
import { idOf, refOf } from '../../src/kube/ref.ts';

export const idsOf = (objects) => objects.map(refOf).map(idOf);

export const withMetadata = (object, metadata) => ({ ...object, metadata: { ...object.metadata, ...metadata } });
export const terminating = (object) => withMetadata(object, { deletionTimestamp: minutesAgo(30) });
export const ownedBy = ({ apiVersion, kind, metadata: { name, uid } }, object) =>
  withMetadata(object, { ownerReferences: [{ apiVersion, kind, name, uid }] });

export const failing = (message = 'it failed') => ({ conditions: [condition('Ready', 'False', 'Failed', message)] });

/** A Deployment, its ReplicaSet and its Pods, in that order. */
export function app(path, { crashing = false, replicas = 1, image = `registry.example.com/${path}:1` } = {}) {
  const { deployment, below } = workload(path, { name: 'manager', image }, replicas, crashing);
  return [deployment, ...below];
}

export const controller = (path, options = {}) =>
  app(path, { image: 'ghcr.io/fluxcd/kustomize-controller:v1', ...options });

export function kustomization(path, { applies = [], ...fields } = {}) {
  const object = make('kustomize.toolkit.fluxcd.io/v1', 'Kustomization', path, fields);
  manage(object, applies);
  return object;
}

export const helmRelease = (path, fields) => make('helm.toolkit.fluxcd.io/v2', 'HelmRelease', path, fields);

export const service = (path, selector) => make('v1', 'Service', path, { spec: { selector } });

export const event = (name, { apiVersion, kind, metadata }, type = 'Normal', message = '') =>
  make('v1', 'Event', `${metadata.namespace}/${name}`, {
    involvedObject: { apiVersion, kind, ...metadata },
    type,
    message,
  });
