// Every field by which a Flux object names another.

import { isRecord, type KubeObject, textAt, valuesAt } from '../kube/object.ts';
import { groupOf, makeRef, type Ref } from '../kube/ref.ts';
import { type FluxKind, isFluxKind, isFluxObject, knownGroupOf } from './kinds.ts';

export type Role = 'source' | 'dependency' | 'health check' | 'setting' | 'account' | 'provider' | 'subject';

export interface Reference {
  ref: Ref;
  field: string;
  role: Role;
  /** The controller carries on without the target. */
  optional: boolean;
}

/** The field, its role, and the target's kind where the field does not state one. */
type Row = readonly [field: string, role: Role, kind?: string];

const secret = (field: string): Row => [`spec.${field}`, 'setting', 'Secret'];
const ACCOUNT: Row = ['spec.serviceAccountName', 'account', 'ServiceAccount'];
const SOURCE: Row = ['spec.sourceRef', 'source', 'GitRepository'];
const CLIENT = [secret('secretRef'), secret('certSecretRef'), secret('proxySecretRef'), ACCOUNT];
const REMOTE: Row[] = [secret('kubeConfig.secretRef'), ['spec.kubeConfig.configMapRef', 'setting', 'ConfigMap']];

const FIELDS: Partial<Record<FluxKind, Row[]>> = {
  Alert: [
    ['spec.providerRef', 'provider', 'Provider'],
    ['spec.eventSources', 'subject'],
  ],
  ArtifactGenerator: [['spec.sources', 'source']],
  Bucket: [...CLIENT, secret('sts.secretRef'), secret('sts.certSecretRef')],
  FluxInstance: [secret('distribution.artifactPullSecret')],
  GitRepository: [...CLIENT, secret('verify.secretRef'), ['spec.include.repository', 'source', 'GitRepository']],
  HelmChart: [SOURCE, secret('verify.secretRef')],
  HelmRelease: [
    ['spec.chartRef', 'source'],
    ['status.helmChart', 'source', 'HelmChart'],
    ['spec.chart.spec.sourceRef', 'source', 'HelmRepository'],
    ['spec.dependsOn', 'dependency', 'HelmRelease'],
    ['spec.valuesFrom', 'setting'],
    ...REMOTE,
    ACCOUNT,
  ],
  HelmRepository: CLIENT,
  ImagePolicy: [['spec.imageRepositoryRef', 'source', 'ImageRepository']],
  ImageRepository: CLIENT,
  ImageUpdateAutomation: [SOURCE, secret('git.commit.signingKey.secretRef')],
  Kustomization: [
    SOURCE,
    ['spec.dependsOn', 'dependency', 'Kustomization'],
    ['spec.healthChecks', 'health check'],
    ['spec.postBuild.substituteFrom', 'setting'],
    secret('decryption.secretRef'),
    ['spec.decryption.serviceAccountName', 'account', 'ServiceAccount'],
    ...REMOTE,
    ACCOUNT,
  ],
  OCIRepository: [...CLIENT, secret('verify.secretRef')],
  Provider: CLIENT,
  Receiver: [secret('secretRef'), ['spec.resources', 'subject']],
  ResourceSet: [['spec.dependsOn', 'dependency'], ['spec.inputsFrom', 'source', 'ResourceSetInputProvider'], ACCOUNT],
  ResourceSetInputProvider: CLIENT,
};

function targetOf(value: unknown, [, role, defaultKind]: Row, owner: KubeObject): Ref | undefined {
  const [name, namespace] =
    typeof value === 'string' ? value.split('/').reverse() : [textAt(value, 'name'), textAt(value, 'namespace')];
  const kind = textAt(value, 'kind') ?? defaultKind;
  if (!kind || !name || name === '*') return undefined;
  const apiVersion = textAt(value, 'apiVersion');
  // These two name objects of any scope, so an empty namespace is not the owner's.
  const anyScope = role === 'health check' || (role === 'dependency' && defaultKind === undefined);
  if (anyScope) return makeRef(kind, namespace, name, groupOf(apiVersion ?? 'apps/v1'));
  return makeRef(kind, namespace ?? owner.metadata.namespace, name, knownGroupOf(kind));
}

const known = new WeakMap<KubeObject, Reference[]>();

function findReferences(object: KubeObject): Reference[] {
  const references: Reference[] = [];
  for (const row of (isFluxObject(object) && isFluxKind(object.kind) && FIELDS[object.kind]) || []) {
    const [field, role] = row;
    for (const value of valuesAt(object, field)) {
      const ref = targetOf(value, row, object);
      if (ref) references.push({ ref, field, role, optional: isRecord(value) && value.optional === true });
    }
  }
  return references;
}

export function referencesOf(object: KubeObject): readonly Reference[] {
  let references = known.get(object);
  if (!references) {
    references = findReferences(object);
    known.set(object, references);
  }
  return references;
}

/** Where the object gets its artifact. For a HelmRelease that is its HelmChart, once it has one. */
export const sourceOf = (object: KubeObject): Ref | undefined =>
  referencesOf(object).find(({ role }) => role === 'source')?.ref;
