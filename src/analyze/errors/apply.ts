// The API server refuses an object, whether a Kustomization or Helm sent it.
import { isFlux, isFluxGroup } from '../../flux/kinds.ts';
import { refusedObject, webhookNamedIn } from '../../flux/messages.ts';
import type { FluxObject } from '../../flux/objects.ts';
import { isBuiltInGroup, kubeRef } from '../../kube/kinds.ts';
import { groupOf, labelOf, type Ref, refOf } from '../../kube/ref.ts';
import { act, destroy, kubectl, look, sh } from '../advice/commands.ts';
import { changeSteps, contentSteps } from '../advice/git.ts';
import { nearMatchOf } from '../advice/near-match.ts';
import { present, sentences } from '../advice/prose.ts';
import { failureOf } from '../model/failure.ts';
import { impersonatedBy } from '../model/missing.ts';
import type { ErrorCase, KnownError, Reading } from './known-error.ts';

const APPLIERS = ['Kustomization', 'HelmRelease', 'ResourceSet', 'FluxInstance'] as const;

function targetOf({ cluster, error, object }: ErrorCase): Ref | undefined {
  const [, name, kind] = error.match(/cannot patch "([^"]{1,253})" with kind (\w+)/) ?? [];
  const ref =
    refusedObject(error) ??
    (name && kind ? { kind, name, namespace: object.spec?.targetNamespace ?? object.metadata.namespace } : undefined);
  return ref && cluster.resolve(ref);
}

const nameOf = (errorCase: ErrorCase) => {
  const target = targetOf(errorCase);
  return target ? labelOf(target) : 'one of its objects';
};

/** A failing release or Kustomization whose name suggests that it should have installed the API group. */
function installerOf({ cluster, object }: ErrorCase, group: string): FluxObject | undefined {
  const [word = ''] = group.split('.');
  return cluster.flux('HelmRelease', 'Kustomization').find((other) => {
    const failure =
      other !== object && word.length > 3 && other.metadata.name.includes(word) ? failureOf(cluster, other) : undefined;
    return failure && !failure.message.includes(group) && failure.reason !== 'DependencyNotReady';
  });
}

function unknownKind(errorCase: ErrorCase, kind: string, apiVersion: string): Reading {
  const { cluster, object } = errorCase;
  const group = groupOf(apiVersion);
  const crd = cluster
    .all('CustomResourceDefinition')
    .find(({ spec }) => spec?.group === group && spec?.names?.kind === kind);
  const example = cluster.ofKind(kind).find((other) => group && groupOf(other.apiVersion) === group);
  const served =
    cluster.snapshot.served.find((entry) => entry.kind === kind && entry.group === group)?.versions ??
    crd?.spec?.versions?.flatMap(({ name, served: is }) => (is && name ? name : [])) ??
    (example && [example.apiVersion.slice(group.length + 1)]);
  if (served?.includes(apiVersion.split('/').pop() ?? '')) {
    return {
      problem: `was applied before the CRD of ${kind} existed, which it now does`,
      meaning: `${apiVersion} is served now, so this error is out of date, and the next try should pass.`,
      steps: changeSteps(
        cluster,
        object,
        'So that it does not happen again, add a `dependsOn` for what installs the CRD',
      ),
    };
  }
  if (served || isBuiltInGroup(group)) {
    return {
      problem: `uses ${apiVersion} for ${kind}, which this cluster does not serve`,
      meaning: sentences(
        'That API version has been removed, or is newer than what is installed.',
        served && `The cluster serves ${kind} as ${served.join(', ')}.`,
      ),
      signature: apiVersion,
      steps: contentSteps(
        cluster,
        object,
        `Migrate ${kind} to an apiVersion that is served, ${isFluxGroup(group) ? 'which `flux migrate -f .` does for you' : 'or use a chart version that does'}`,
      ),
    };
  }
  const installer = installerOf(errorCase, group);
  return {
    problem: `needs the CRD of ${kind}, which is not installed`,
    meaning: sentences(
      `The cluster has no CustomResourceDefinition for ${kind} in ${apiVersion}.`,
      installer
        ? `${labelOf(installer)} is failing too, and going by its name should install it.`
        : isFlux(object, 'Kustomization') &&
            'If the operator that brings the CRD is in this same Kustomization, as a HelmRelease say, it is never applied either, so no retry can help.',
    ),
    signature: group,
    waitsFor: installer && refOf(installer),
    steps: [
      look('Check for the CRD.', sh`kubectl api-resources --api-group=${group}`),
      ...contentSteps(
        cluster,
        object,
        `Install the CRD or its operator earlier: keep ${kind} objects in a separate ${object.kind} with a \`dependsOn\` on the one that installs it`,
      ),
    ],
  };
}

function immutable(errorCase: ErrorCase): Reading {
  const { cluster, object } = errorCase;
  const target = targetOf(errorCase);
  const holdsData = /^PersistentVolume/.test(target?.kind ?? '');
  const isStateful = target?.kind === 'StatefulSet';
  const loss =
    target?.kind === 'Job'
      ? 'Its pods and logs go, and the Job runs again.'
      : isStateful
        ? 'Its pods and volumes stay, and the new one adopts them.'
        : 'It is gone until then, with any pods or address that it has.';
  return {
    problem: `cannot change an immutable field of ${nameOf(errorCase)}`,
    meaning: `The new manifest changes a field of ${nameOf(errorCase)} that cannot be changed once the object exists. It has to be made anew, or the change taken back.`,
    touches: present(target),
    steps: present(
      ...contentSteps(cluster, object, 'If the change was not meant, revert it. If it was, give the object a new name'),
      target &&
        !holdsData &&
        destroy(
          `Or delete the ${target.kind}, so that Flux recreates it. ${loss}`,
          kubectl('delete', target, isStateful ? '--cascade=orphan' : ''),
        ),
      target?.kind === 'Job' &&
        isFlux(object, 'Kustomization') &&
        act(
          'To have Flux recreate this Job at each change, annotate it in Git with `kustomize.toolkit.fluxcd.io/force: enabled`.',
        ),
    ),
    cautions: [
      holdsData
        ? 'Do not delete the claim, or turn on `force`: its data would be destroyed.'
        : 'Do not turn on `force` for the whole Kustomization or release. It would also delete and recreate volume claims.',
    ],
  };
}

function forbidden(errorCase: ErrorCase, user: string): Reading {
  const { cluster, object, error } = errorCase;
  const account = impersonatedBy(cluster, object);
  const [, verb, resource] = error.match(/cannot (\w+) resource \\?"([\w./-]{1,253})/) ?? [];
  return {
    problem: `is forbidden by RBAC${verb ? ` to ${verb} ${resource}` : ''}`,
    meaning: sentences(
      `The request is made as ${user}, which lacks that right.`,
      account &&
        `Flux impersonates that ServiceAccount because of \`${account.field}\`; the controller's own rights do not count.`,
    ),
    signature: user,
    steps: [
      look(
        'See what the account may do.',
        sh`kubectl auth can-i --list --as ${user} -n ${targetOf(errorCase)?.namespace ?? object.metadata.namespace}`,
      ),
      act(
        'If the object belongs there, have an administrator grant just that right with a Role and RoleBinding. If not, take it out, or move it to a Kustomization that has the right.',
      ),
    ],
    cautions: [
      'Do not make the account a cluster administrator, or drop the impersonation: whoever can commit there would control the cluster.',
    ],
  };
}

export const APPLY_ERRORS: KnownError[] = [
  {
    code: 'crd-stored-version',
    pattern: /status\.storedVersions\[\d+\]: Invalid value: \\?"(\w+)/,
    kinds: APPLIERS,
    read: (errorCase, [, version]) => ({
      problem: `cannot drop ${version} from a CRD that still lists it as a stored version`,
      meaning: `The new definition of ${nameOf(errorCase)} no longer has ${version}, but its \`status.storedVersions\` says that objects may still be stored in it. They have to be migrated first.`,
      touches: present(targetOf(errorCase)),
      steps: [
        errorCase.error.includes('fluxcd.io')
          ? act(
              "Migrate Flux's stored objects, with the CLI of the version that runs now. Migrate the manifests in Git too (`flux migrate -f .`).",
              'flux migrate',
            )
          : act(
              "Migrate the stored objects as the operator's upgrade notes say: write each one again, then take the old version out of `status.storedVersions`.",
            ),
      ],
      cautions: ['Do not delete or force-replace the CRD: that deletes every object of its kind.'],
    }),
  },
  {
    code: 'kind-not-served',
    pattern: /no matches for kind \\?"(\w+)\\?" in version \\?"([\w./-]{1,300})/,
    kinds: APPLIERS,
    read: (errorCase, [, kind = '', apiVersion = '']) => unknownKind(errorCase, kind, apiVersion),
  },
  {
    code: 'namespace-missing',
    pattern: /namespaces \\?"([\w-]{1,63})\\?" not found/,
    kinds: APPLIERS,
    read({ cluster, object }, [, name = '']) {
      const namespace = kubeRef('Namespace', undefined, name);
      const exists = cluster.presence(namespace) === 'found';
      return {
        problem: exists
          ? `was applied before namespace ${name} existed, which it now does`
          : `applies into namespace ${name}, which does not exist`,
        meaning: sentences(
          'Flux does not create a namespace unless a manifest asks for it.',
          !exists && nearMatchOf(cluster, namespace),
        ),
        signature: name,
        steps: contentSteps(
          cluster,
          object,
          isFlux(object, 'HelmRelease')
            ? 'Create the Namespace first, or set `spec.install.createNamespace: true`'
            : 'Add the Namespace manifest here, or a `dependsOn` for the Kustomization that creates it',
        ),
      };
    },
  },
  {
    code: 'namespace-missing',
    pattern: /namespace not specified/,
    kinds: APPLIERS,
    read: (errorCase) => ({
      problem: `gives ${nameOf(errorCase)} no namespace`,
      meaning: 'Unlike kubectl, Flux does not fall back on a default namespace.',
      steps: contentSteps(
        errorCase.cluster,
        errorCase.object,
        'Set `metadata.namespace` in the manifest, `namespace` in kustomization.yaml, or `spec.targetNamespace`',
      ),
    }),
  },
  {
    code: 'webhook-unreachable',
    pattern: /failed calling webhook \\?"([\w.-]{1,253})/,
    read: (_, [, webhook]) => ({
      problem: `is refused because the admission webhook ${webhook} does not answer`,
      meaning:
        'The API server must ask that webhook before it stores the object, and cannot. Its configuration is not in the snapshot: either we may not read it, or it has been removed since.',
      signature: webhook,
      steps: [
        look(
          'Find the webhook, and check the pods behind its Service.',
          'kubectl get validatingwebhookconfigurations,mutatingwebhookconfigurations',
        ),
      ],
    }),
  },
  {
    code: 'admission-denied',
    pattern: /denied (?:the )?request|violates PodSecurity|exceeded quota/,
    kinds: APPLIERS,
    read(errorCase, [words]) {
      const { cluster, object, error } = errorCase;
      const judge = words.includes('quota')
        ? 'a ResourceQuota'
        : webhookNamedIn(error)
          ? `the admission webhook ${webhookNamedIn(error)}`
          : 'an admission policy';
      return {
        problem: `has ${nameOf(errorCase)} denied by ${judge}`,
        meaning: sentences(
          `The request reaches ${judge}, which works, and rejects the object. This is not RBAC.`,
          isFlux(object, 'Kustomization') &&
            'Flux dry-runs all objects before it stores any, so something that the check wants to find is not there yet if it comes from this same Kustomization.',
        ),
        touches: present(targetOf(errorCase)),
        steps: contentSteps(
          cluster,
          object,
          `Change the manifest of ${nameOf(errorCase)} to satisfy the rule, or get an exception from its owner. If the rule wants another object to exist, apply that earlier, with \`dependsOn\``,
        ),
        cautions: ['Do not delete the webhook or the policy: that turns its checks off for the whole cluster.'],
      };
    },
  },
  {
    code: 'immutable-field',
    pattern:
      /immutable|updates to statefulset spec for fields other than|cannot change roleRef|may not change once set|updates to \w+ are forbidden|can not be less than/,
    kinds: APPLIERS,
    read: immutable,
  },
  {
    code: 'rbac-forbidden',
    pattern: /[Uu]ser \\?"([^"\\]{1,400})\\?" (?:cannot|\(groups=)/,
    read: (errorCase, [, user = '']) => forbidden(errorCase, user),
  },
  {
    code: 'field-conflict',
    pattern: /conflicts? with \\?"([^"\\]{1,128})/,
    kinds: APPLIERS,
    read: (errorCase, [, manager]) => ({
      problem: `conflicts with the field manager ${manager}`,
      meaning: `Server-side apply refuses to overwrite a field that ${manager} has set to another value.`,
      steps: contentSteps(
        errorCase.cluster,
        errorCase.object,
        `Decide who owns that field: leave it out here, or stop ${manager} from writing it`,
      ),
    }),
  },
  {
    code: 'object-invalid',
    pattern:
      /is invalid|dry-run failed \((?:Invalid|BadRequest|RequestEntityTooLarge)|failed to create typed (?:patch|live) object|field not declared in schema|cannot unmarshal|error validating|unknown field|cannot be handled as a|entity too large/i,
    kinds: APPLIERS,
    read: (errorCase) => ({
      problem: `has an invalid manifest for ${nameOf(errorCase)}`,
      meaning: sentences(
        "The API server's validation rejects the object.",
        /expected string, got|cannot unmarshal (?:number|bool)/.test(errorCase.error) &&
          'A number or boolean stands where a string is expected: it needs quotes, also when a variable supplies it.',
        /not declared in schema|unknown field/.test(errorCase.error) &&
          'The field is misplaced or mistyped, or the installed CRD is older than the manifest.',
        /Too long|too large/i.test(errorCase.error) && 'It is over a size limit.',
      ),
      touches: present(targetOf(errorCase)),
      steps: contentSteps(errorCase.cluster, errorCase.object, 'Correct the field that the error names'),
    }),
  },
];
