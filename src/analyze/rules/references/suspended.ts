import { isFlux } from '../../../flux/kinds.ts';
import type { FluxObject, Kustomization } from '../../../flux/objects.ts';
import { shortRevision } from '../../../flux/revision.ts';
import { isReady } from '../../../kube/conditions.ts';
import { labelOf, refOf } from '../../../kube/ref.ts';
import { formatAge } from '../../../kube/time.ts';
import { act, destroy, flux, kubectl, look, sh } from '../../advice/commands.ts';
import { fromConditions, fromObject } from '../../advice/evidence.ts';
import { changeSteps, locationOf } from '../../advice/git.ts';
import { present, quote, sentences } from '../../advice/prose.ts';
import type { Cluster } from '../../cluster.ts';
import type { Fault, Rule } from '../../fault.ts';
import type { Step } from '../../finding.ts';
import { failureOf, isSuspended, suspensionOf } from '../../model/failure.ts';
import { pendingRevisionOf, wasNeverReconciled } from '../../model/state.ts';

const reasonOf = ({ metadata }: FluxObject) =>
  Object.entries(metadata.annotations ?? {}).find(([key]) => key.endsWith('suspend-reason'));

function whoAndWhen(cluster: Cluster, object: FluxObject): { span?: string; text: string } {
  const write = suspensionOf(object);
  const time = write?.time ?? (wasNeverReconciled(object) ? object.metadata.creationTimestamp : undefined);
  const span = time && formatAge(cluster.ageOf(time));
  if (!write)
    return {
      span,
      text: span
        ? `It was created ${span} ago, and is suspended.`
        : 'It is suspended; the snapshot does not show since when, or by whom.',
    };
  const how =
    write.manager === 'flux'
      ? ', so with `flux suspend`'
      : write.manager === 'kustomize-controller'
        ? ', so in Git'
        : '';
  const when = span
    ? ` That manager last wrote to it ${span} ago, so it has been suspended for at least that long.`
    : '';
  return { span, text: `It was suspended by the field manager ${write.manager}${how}.${when}` };
}

function effectOf(cluster: Cluster, object: FluxObject): string {
  const pending = pendingRevisionOf(cluster, object);
  const { artifact, lastAppliedRevision, lastAttemptedRevision } = object.status ?? {};
  const revision = shortRevision(artifact?.revision ?? lastAppliedRevision ?? lastAttemptedRevision ?? '');
  if (isFlux(object, 'Alert', 'Provider')) return 'No notification is sent through it.';
  if (wasNeverReconciled(object))
    return 'It has never applied or fetched anything, which is why its READY column is blank.';
  if (artifact) return `It fetches no new revision. Whatever reads it still shows Ready, but on the old ${revision}.`;
  const frozen = isReady(object) ? 'It still shows Ready, but that status is frozen' : 'Its status is frozen';
  return pending
    ? `${frozen} at ${revision}, behind its source, which has moved on to ${shortRevision(pending)}.`
    : `${frozen}, and no change is being applied.`;
}

function pruningOf(kustomization: Kustomization): string {
  if (!kustomization.spec?.prune)
    return 'It has `prune: false`, so resuming deletes nothing, but it overwrites every live field that Git sets.';
  return wasNeverReconciled(kustomization)
    ? 'It has `prune: true` but no inventory, so the first apply deletes nothing. From then on it owns what it applied, and deletes whatever leaves Git.'
    : 'It has `prune: true`, so resuming deletes the objects that have left Git since, and reverts changes made by hand.';
}

function resumeSteps(cluster: Cluster, object: FluxObject): Step[] {
  const isApplier = isFlux(object, 'Kustomization', 'HelmRelease');
  const resume =
    flux('resume', object) ?? kubectl('annotate', object, sh`${`${object.apiVersion.split('/')[0]}/reconcile-`}`);
  const effect =
    isFlux(object, 'Kustomization') && object.spec?.prune && !wasNeverReconciled(object)
      ? 'deletes what the diff shows as deleted'
      : 'overwrites changes made by hand';
  return present(
    isFlux(object, 'Kustomization') &&
      look(
        `We never compare with Git, so see what resuming would change. Run this in a checkout of ${locationOf(cluster, object)}. It exits 1 if anything differs.`,
        flux('diff', object, sh`--path ${object.spec?.path || '.'}`),
      ),
    ...(suspensionOf(object)?.manager === 'kustomize-controller'
      ? changeSteps(cluster, object, 'If it should run, take `suspend: true` out of its manifest')
      : []),
    isApplier
      ? destroy(`Ask whoever suspended it, then resume. That applies all that is pending, and ${effect}.`, resume)
      : act('Ask whoever suspended it, then resume. All that has piled up then goes out at once.', resume),
    !reasonOf(object) &&
      act(
        'Or, if it is to stay suspended, record why. This finding then becomes a note.',
        kubectl('annotate', object, "suspend-reason='WHY, AND UNTIL WHEN'"),
      ),
  );
}

function faultOf(cluster: Cluster, object: FluxObject): Fault {
  const reason = reasonOf(object);
  const { span, text } = whoAndWhen(cluster, object);
  const write = suspensionOf(object);
  const suffix = wasNeverReconciled(object)
    ? ', and has never applied anything'
    : isReady(object)
      ? ', but still shows Ready'
      : '';
  return {
    code: 'suspended',
    cause: refOf(object),
    severity: reason ? 'info' : 'warning',
    role: failureOf(cluster, object) ? 'aside' : 'root',
    title: `${labelOf(object)} ${span ? `has been suspended for ${span}` : 'is suspended'}${suffix}`,
    explanation: present(
      sentences(effectOf(cluster, object), text, reason && `The recorded reason: ${quote(reason[1])}.`),
      isFlux(object, 'Kustomization') && pruningOf(object),
    ),
    evidence: present(
      fromObject(
        cluster,
        object,
        `${object.spec?.suspend ? 'spec.suspend: true' : 'reconcile: disabled'}${write ? `, written by ${write.manager} at ${write.time}` : ''}`,
        'spec.suspend: true',
      ),
      reason && fromObject(cluster, object, reason.join(': ')),
      ...fromConditions(cluster, object, 'Ready'),
    ),
    steps: resumeSteps(cluster, object),
    verify: look('Check that it runs again.', kubectl('get', object)),
  };
}

export const suspended: Rule = {
  subject: 'suspended objects',
  codes: ['suspended'],
  check: (cluster) =>
    cluster.fluxObjects
      .filter((object) => isSuspended(object) && !object.metadata.deletionTimestamp)
      .map((object) => faultOf(cluster, object)),
};
