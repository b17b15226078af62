import type { KubeObject } from '../kube/object.ts';
import { groupOf } from '../kube/ref.ts';
import { containersOf, parseImage, type Workload } from '../kube/workloads.ts';

const GENERIC_WORDS = new Set(
  'com io org net dev sh cloud app apps k8s x kubernetes api example controller manager operator finalizer finalizers'.split(
    ' ',
  ),
);

const squash = (text: string) => text.toLowerCase().replace(/[^a-z0-9]/g, '');

/** Words that the operator's name is likely to hold, with how much each says. */
function cluesOf({ apiVersion, kind, metadata }: KubeObject): [word: string, weight: number][] {
  const statusWriters = (metadata.managedFields ?? []).filter(({ subresource }) => subresource === 'status');
  const domains = [groupOf(apiVersion), ...(metadata.finalizers ?? []).map((name) => name.split('/')[0] ?? '')];
  const clues: [string, number][] = [
    ...statusWriters.map(({ manager = '' }): [string, number] => [manager, 4]),
    [kind, 2],
    ...[...new Set(domains.flatMap((domain) => domain.split('.')))].map((word): [string, number] => [word, 2]),
  ];
  return clues
    .filter(([word]) => word.length > 2 && !GENERIC_WORDS.has(word))
    .map(([word, weight]) => [squash(word), weight]);
}

function likeness(clues: [string, number][], { metadata, spec }: Workload): number {
  const images = containersOf(spec?.template?.spec).map(({ image = '' }) => parseImage(image).repository);
  const names = [metadata.name, ...images.map((image) => image.split('/').slice(1).join('/'))].join(' ');
  const [squashed, namespace] = [squash(names), squash(metadata.namespace ?? '')];
  const score = clues.reduce(
    (sum, [word, weight]) => sum + (squashed.includes(word) ? weight : Number(namespace.includes(word))),
    0,
  );
  const soundsLikeOne = /operator|controller|manager/.test(names);
  // A namespace alone, or one shared word, is too little for an application that merely shares a name.
  return score + Number(soundsLikeOne) >= 2 && (soundsLikeOne || score > 2) ? score + Number(soundsLikeOne) : 0;
}

/**
 * The workloads that most likely run the controller of a custom resource. Kubernetes records no such link,
 * so this is a guess from names: the API group, the kind, the finalizers and the writer of the status.
 */
export function operatorsOf<Candidate extends Workload>(object: KubeObject, workloads: Candidate[]): Candidate[] {
  const clues = cluesOf(object);
  const isItsProduct = ({ metadata }: Workload) => metadata.ownerReferences?.some(({ kind }) => kind === object.kind);
  const scored = workloads.map((workload) => ({
    workload,
    score: isItsProduct(workload) ? 0 : likeness(clues, workload),
  }));
  const best = scored.reduce((most, { score }) => Math.max(most, score), 1);
  return scored.filter(({ score }) => score === best).map(({ workload }) => workload);
}
