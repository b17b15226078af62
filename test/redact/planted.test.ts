import { gunzipSync } from 'node:zlib';
import fc from 'fast-check';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { analyze } from '../../src/analyze/analyze.ts';
import { packBundle } from '../../src/bundle/write.ts';
import { render } from '../../src/report/render.ts';
import { failing, logOf, object, objectsOf, read, snapshotOf } from '../bundle/fixture.ts';

const base64 = (text) => Buffer.from(text).toString('base64');
const spec = (kind, fields) => [kind, { spec: fields }];
const container = (fields) => spec('Deployment', { template: { spec: { containers: [{ name: 'app', ...fields }] } } });
const annotated = (kind, key, value) => [kind, { metadata: { annotations: { [key]: value } } }];
const patches = (secret) => [{ patch: `- op: add\n  path: /a\n  value: ${secret}` }];

/** Places that are masked for what they are. Each gives a kind and the body of an object. */
const FIELDS = [
  (s) => spec('HelmRelease', { values: { a: [{ b: s }] } }),
  (s) => spec('HelmRelease', { postRenderers: [{ kustomize: { patches: patches(s) } }] }),
  (s) => ['HelmRelease', { status: { history: [{ configDigest: s }], lastAttemptedConfigDigest: s } }],
  (s) => spec('Kustomization', { postBuild: { substitute: { a: s } } }),
  (s) => spec('Kustomization', { patches: patches(s), patchesStrategicMerge: [{ data: { a: s } }] }),
  (s) => spec('Kustomization', { patchesJson6902: [{ patch: [{ op: 'add', value: s }] }] }),
  (s) => spec('Kustomization', { commonMetadata: { labels: { a: s }, annotations: { a: s } } }),
  (s) => spec('GitRepository', { url: `https://me:${s}@git.example.com/a` }),
  (s) => spec('GitRepository', { url: `https://git.example.com/a?x=${s}` }),
  (s) => spec('Bucket', { endpoint: `minio.example.com:9000?x=${s}` }),
  (s) => spec('Provider', { address: `https://chat.example.com/${s}` }),
  (s) => spec('Provider', { proxy: `http://me:${s}@proxy:80`, channel: s, username: s }),
  (s) => spec('Alert', { eventMetadata: { a: s }, summary: s }),
  (s) => ['Receiver', { status: { webhookPath: `/hook/${s}`, url: `/hook/${s}` } }],
  (s) => spec('ResourceSet', { inputs: [{ a: s }], resources: [{ a: s }], resourcesTemplate: s, steps: [{ a: s }] }),
  (s) => ['ResourceSetInputProvider', { spec: { defaultValues: { a: s } }, status: { exportedInputs: [{ a: s }] } }],
  (s) => spec('FluxInstance', { kustomize: { patches: patches(s) }, sync: { url: `https://${s}@git.example.com/a` } }),
  (s) => ['Secret', { data: { a: base64(s) } }],
  (s) => ['ConfigMap', { data: { 'app.ini': `a = ${s}` } }],
  (s) =>
    annotated('Secret', 'kubectl.kubernetes.io/last-applied-configuration', JSON.stringify({ stringData: { a: s } })),
  (s) => annotated('Service', 'example.com/note', s),
  (s) => annotated('Event', 'helm.toolkit.fluxcd.io/token', s),
  (s) => spec('Deployment', { template: { metadata: { annotations: { a: s } } } }),
  (s) => container({ env: [{ name: 'A', value: s }] }),
  (s) => container({ env: [{ name: 'HTTPS_PROXY', value: `http://me:${s}@proxy:80` }] }),
  (s) => container({ command: ['sh', '-c', `run ${s}`], args: [`--a=${s}`, s] }),
  (s) => container({ livenessProbe: { httpGet: { httpHeaders: [{ name: 'A', value: s }] } } }),
  (s) => container({ readinessProbe: { httpGet: { path: `/ready?x=${s}` } } }),
  (s) => container({ lifecycle: { preStop: { exec: { command: [s] } } } }),
  (s) => spec('CronJob', { jobTemplate: { spec: { template: { spec: { initContainers: [{ args: [s] }] } } } } }),
  (s) => spec('Pod', { volumes: [{ csi: { volumeAttributes: { a: s } } }] }),
  (s) => ['StorageClass', { parameters: { a: s }, mountOptions: [s] }],
  (s) => ['Database', { spec: { template: { a: s } }, status: { a: s, state: s }, top: s }],
];

/** Sentences that give a secret away by themselves. */
const SENTENCES = [
  (s) => `unable to clone 'https://me:${s}@git.example.com/a'`,
  (s) => `login failed: password=${s}`,
  (s) => `rejected {"apiKey":"${s}"}`,
  (s) => `Authorization: Bearer ${s}`,
  (s) => `sent ${base64(`admin:${s}`)}`,
  (s) => `-----BEGIN PRIVATE KEY-----\n${s}\n-----END PRIVATE KEY-----`,
  (s) => `failed to send notification: Post "https://chat.example.com/${s}": EOF`,
  (s) => `failed to decode Kubernetes apiVersion, kind and name from: {"a":"${s}"}`,
];

/** Every place that carries free text. The failing objects put theirs into the reports. */
function carrying(text, name) {
  const involvedObject = {
    apiVersion: 'kustomize.toolkit.fluxcd.io/v1',
    kind: 'Kustomization',
    namespace: 'shop',
    name,
  };
  const containerStatuses = [{ name: 'app', lastState: { terminated: { message: text } } }];
  return {
    objects: [
      object('Kustomization', name, { status: failing('BuildFailed', text) }),
      object('Event', name, { involvedObject, type: 'Warning', message: text }),
      object('Pod', name, { status: { containerStatuses } }),
      object('Database', name, { status: { message: text, ...failing('Failed', text) } }),
    ],
    log: `${text}\n${JSON.stringify({ level: 'error', controllerKind: 'Kustomization', namespace: 'shop', name, error: text })}\n`,
  };
}

/** Without them, the only finding would be that they are missing. */
const CONTROLLERS = [
  'kustomize-controller',
  'helm-controller',
  'source-controller',
  'notification-controller',
  'flux-operator',
].map((name) =>
  object('Deployment', name, {
    metadata: { namespace: 'flux-system' },
    spec: {
      replicas: 1,
      template: { spec: { containers: [{ name: 'manager', image: `ghcr.io/fluxcd/${name}:v1.8.0` }] } },
    },
    status: { replicas: 1, readyReplicas: 1, updatedReplicas: 1, availableReplicas: 1 },
  }),
);

const spellingsOf = (secret) => [secret, ...[0, 1, 2].map((skip) => base64(secret.slice(skip)).slice(0, -4))];

async function assertNoneLeaks(secrets, objects, texts) {
  const carried = texts.map((text, at) => carrying(text, `carrier-${at}`));
  const all = [...CONTROLLERS, ...carried.flatMap((entry) => entry.objects), ...objects];
  const snapshot = snapshotOf(all, [logOf(carried.map(({ log }) => log).join(''))]);
  const bundle = await packBundle(snapshot);
  assert.equal((await read(bundle)).snapshot, snapshot, 'a second pass through the gate changes nothing');
  assert.is(objectsOf(snapshot).length, all.length);

  const outputs = { archive: gunzipSync(bundle).toString() };
  const loose = (await read(JSON.stringify({ kind: 'List', items: all }))).snapshot;
  for (const [origin, report] of Object.entries({ bundle: analyze(snapshot), loose: analyze(loose) })) {
    for (const format of ['text', 'markdown', 'html', 'json']) {
      const output = await render(report, format, { width: 400, color: false, verbose: true });
      assert.match(output, 'carrier-0', `${format} shows the objects that carried the secrets`);
      outputs[`${format} of ${origin}`] = output;
    }
  }
  for (const [name, output] of Object.entries(outputs)) {
    secrets.forEach((secret, at) => {
      assert.not(
        spellingsOf(secret).some((spelling) => output.includes(spelling)),
        `${name} leaks secret ${at}`,
      );
    });
  }
}

const secretsLike = (pattern, count) =>
  fc.uniqueArray(fc.noBias(fc.stringMatching(pattern)), { minLength: count, maxLength: count });
const plant = (secrets) =>
  FIELDS.map((field, at) => object(field(secrets[at])[0], `holder-${at}`, field(secrets[at])[1]));
const check = (secrets, property) =>
  fc.assert(fc.asyncProperty(secrets, property), {
    seed: 5,
    numRuns: 6,
    endOnFailure: true,
    includeErrorInReport: true,
  });

test('no secret in a field reaches the archive or a report', () =>
  check(secretsLike(/^[a-z]{5}-[a-z]{5}-[A-Za-z0-9]{4}$/, FIELDS.length), (secrets) =>
    assertNoneLeaks(secrets, plant(secrets), ['failed']),
  ));

test('nor does a random one that an error repeats with no hint', () =>
  check(secretsLike(/^([a-z]{1,3}[0-9]){5}$/, FIELDS.length), (secrets) =>
    assertNoneLeaks(
      secrets,
      plant(secrets),
      secrets.map((secret) => `cannot use ${secret} or \xff${base64(`\xff${secret}`)}`),
    ),
  ));

test('nor does one that only a sentence gives away', () =>
  check(secretsLike(/^[A-Za-z0-9]{6}[_.~!-][A-Za-z0-9]{8}$/, SENTENCES.length), (secrets) =>
    assertNoneLeaks(
      secrets,
      [],
      SENTENCES.map((sentence, at) => sentence(secrets[at])),
    ),
  ));

test.run();
