import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { componentOf, flagsOf } from '../../src/flux/controllers.ts';
import { parseInventoryId } from '../../src/flux/inventory.ts';
import { parseLogLine } from '../../src/flux/log-line.ts';
import { objectsNamedIn, waitedFor } from '../../src/flux/messages.ts';
import { operatorsOf } from '../../src/flux/operators.ts';
import { referencesOf } from '../../src/flux/references.ts';
import { releaseNameOf } from '../../src/flux/release.ts';
import { sameRevision, shortRevision } from '../../src/flux/revision.ts';
import { idOf } from '../../src/kube/ref.ts';

const SHA = '0123456789abcdef0123456789abcdef01234567';
const deployment = (name, container) => ({
  apiVersion: 'apps/v1',
  kind: 'Deployment',
  metadata: { name },
  spec: { template: { spec: { containers: [container] } } },
});

test('an inventory id may lack a namespace or group, and hold colons', () => {
  assert.equal(parseInventoryId('shop_api__Service'), { kind: 'Service', namespace: 'shop', name: 'api', group: '' });
  assert.equal(parseInventoryId('_system__view_rbac.authorization.k8s.io_ClusterRole'), {
    kind: 'ClusterRole',
    name: 'system:view',
    group: 'rbac.authorization.k8s.io',
  });
  assert.is(parseInventoryId('nonsense'), undefined);
});

test('both spellings of a revision compare equal', () => {
  assert.ok(sameRevision(`team/main/${SHA}`, `team/main@sha1:${SHA}`));
  assert.not(sameRevision('1.0.0', '1.0.1'));
  assert.equal([`team/main/${SHA}`, `sha1:${SHA}`, '1.0.0'].map(shortRevision), [
    'team/main@0123456',
    '0123456',
    '1.0.0',
  ]);
});

test("a reference takes its owner's namespace, but a health check does not", () => {
  const spec = {
    sourceRef: { kind: 'Bucket', name: 'b' },
    dependsOn: [{ name: 'd', namespace: 'other' }],
    healthChecks: [{ kind: 'Deployment', name: 'h' }],
  };
  const references = referencesOf({
    apiVersion: 'kustomize.toolkit.fluxcd.io/v1beta1',
    kind: 'Kustomization',
    metadata: { name: 'k', namespace: 'own' },
    spec,
  });
  assert.equal(
    references.map(({ ref }) => idOf(ref)),
    ['Bucket/own/b', 'Kustomization/other/d', 'Deployment/h'],
  );
});

test('messages give up the objects that they name, but not paths', () => {
  assert.equal(objectsNamedIn('Service/a/b created\nNamespace/c deleted, see https://x.org/Docs/page').map(idOf), [
    'Service/a/b',
    'Namespace/c',
  ]);
  const waits = waitedFor(
    "[Job/a/b status: 'Failed', Namespace/c status: 'Terminating'] resource not ready, name: d, kind: Deployment, status: InProgress",
    'ns',
  );
  assert.equal(
    waits.map(({ ref, status }) => `${idOf(ref)} ${status}`),
    ['Job/a/b Failed', 'Namespace/c Terminating', 'Deployment/ns/d InProgress'],
  );
});

test("a controller is known by its image, and another project's namesake is not", () => {
  assert.is(
    componentOf(deployment('x', { name: 'manager', image: 'mirror.example.org/oss/fluxcd-helm-controller:v1' })),
    'helm-controller',
  );
  assert.is(
    componentOf(deployment('helm-controller', { name: 'helm-controller', image: 'rancher/helm-controller:v1' })),
    undefined,
  );
});

test('flags come in both forms, and feature gates add up', () => {
  const args = ['--concurrent', '8', '--enable-leader-election', '--feature-gates=A=true', '--feature-gates=B=false'];
  assert.equal(
    [...flagsOf(deployment('x', { args }))],
    [
      ['concurrent', '8'],
      ['enable-leader-election', 'true'],
      ['feature-gates', 'A=true,B=false'],
    ],
  );
});

test('a long release name is shortened as helm-controller does', () => {
  assert.is(releaseNameOf({ metadata: { name: 'api' }, spec: { targetNamespace: 'shop' } }), 'shop-api');
  assert.match(releaseNameOf({ metadata: { name: 'x'.repeat(60) } }), /^x{40}-[0-9a-f]{12}$/);
});

test('log lines of old and new controllers, and panics, are read', () => {
  const subject = (key) =>
    idOf(parseLogLine(JSON.stringify({ [key]: 'Kustomization', name: 'a', namespace: 'b' })).subject);
  assert.equal(['reconciler kind', 'controllerKind'].map(subject), ['Kustomization/b/a', 'Kustomization/b/a']);
  assert.is(parseLogLine('panic: nil map').level, 'error');
});

test('an operator is guessed from names, and an app of a like name is not one', () => {
  const secret = { apiVersion: 'bitnami.com/v1alpha1', kind: 'SealedSecret', metadata: { name: 's' } };
  const workloads = [
    deployment('redis', { image: 'docker.io/bitnami/redis:7' }),
    deployment('sealed-secrets', { image: 'docker.io/bitnami/sealed-secrets-controller:1' }),
  ];
  assert.equal(operatorsOf(secret, workloads), [workloads[1]]);
  assert.equal(operatorsOf(secret, workloads.slice(0, 1)), []);
});

test.run();
