import { kubeGroupOf } from '../kube/kinds.ts';
import type { KubeObject } from '../kube/object.ts';
import { groupOf, makeRef, type Ref } from '../kube/ref.ts';
import type { FluxKinds, FluxObject } from './objects.ts';

export type FluxKind = keyof FluxKinds;

const SOURCE = ['source.toolkit.fluxcd.io', 'source-controller'] as const;
const NOTIFICATION = ['notification.toolkit.fluxcd.io', 'notification-controller'] as const;
const IMAGE = 'image.toolkit.fluxcd.io';
const OPERATOR = ['fluxcd.controlplane.io', 'flux-operator'] as const;
const source = (word: string) => [...SOURCE, `source ${word}`] as const;

/** Per kind: its API group, the controller that reconciles it, and its name on the `flux` command line. */
const KINDS: Record<FluxKind, readonly [group: string, controller: string, cli?: string]> = {
  Alert: [...NOTIFICATION, 'alert'],
  ArtifactGenerator: ['source.extensions.fluxcd.io', 'source-watcher'],
  Bucket: source('bucket'),
  ExternalArtifact: [SOURCE[0], 'source-watcher'],
  FluxInstance: OPERATOR,
  FluxReport: OPERATOR,
  GitRepository: source('git'),
  HelmChart: source('chart'),
  HelmRelease: ['helm.toolkit.fluxcd.io', 'helm-controller', 'helmrelease'],
  HelmRepository: source('helm'),
  ImagePolicy: [IMAGE, 'image-reflector-controller', 'image policy'],
  ImageRepository: [IMAGE, 'image-reflector-controller', 'image repository'],
  ImageUpdateAutomation: [IMAGE, 'image-automation-controller', 'image update'],
  Kustomization: ['kustomize.toolkit.fluxcd.io', 'kustomize-controller', 'kustomization'],
  OCIRepository: source('oci'),
  Provider: [...NOTIFICATION, 'alert-provider'],
  Receiver: [...NOTIFICATION, 'receiver'],
  ResourceSet: OPERATOR,
  ResourceSetInputProvider: OPERATOR,
};

export const FLUX_KINDS = Object.keys(KINDS) as FluxKind[];
export const SOURCE_KINDS = ['GitRepository', 'OCIRepository', 'Bucket', 'HelmRepository', 'ExternalArtifact'] as const;
export const FLUX_FINALIZER = 'finalizers.fluxcd.io';

export const isFluxKind = (kind: string): kind is FluxKind => Object.hasOwn(KINDS, kind);
export const fluxGroupOf = (kind: FluxKind): string => KINDS[kind][0];
export const controllerNameOf = (kind: string): string | undefined => (isFluxKind(kind) ? KINDS[kind][1] : undefined);
export const cliNameOf = (kind: string): string | undefined => (isFluxKind(kind) ? KINDS[kind][2] : undefined);

/** Also true for groups that a later Flux may add, but not for third parties' `contrib.fluxcd.io`. */
export const isFluxGroup = (group: string): boolean =>
  group.endsWith('.toolkit.fluxcd.io') || group.endsWith('.extensions.fluxcd.io') || group === OPERATOR[0];

export const isFluxObject = (object: KubeObject): object is FluxObject & { apiVersion: `${string}/${string}` } =>
  isFluxGroup(groupOf(object.apiVersion));

/** Checks the group too: Crossplane also has a Provider, and a cloud operator a Bucket. */
export const isFlux = <Kind extends FluxKind>(
  object: KubeObject,
  ...kinds: Kind[]
): object is FluxKinds[Kind] & { kind: Kind } =>
  kinds.includes(object.kind as Kind) && groupOf(object.apiVersion) === fluxGroupOf(object.kind as Kind);

/** The group of a kind that Kubernetes or Flux defines. */
export const knownGroupOf = (kind: string): string | undefined =>
  isFluxKind(kind) ? fluxGroupOf(kind) : kubeGroupOf(kind);

export const fluxRef = (kind: FluxKind, namespace: string | undefined, name: string): Ref =>
  makeRef(kind, namespace, name, fluxGroupOf(kind));
