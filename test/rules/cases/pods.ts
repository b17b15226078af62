import { app, chart, fires, quiet } from '../case.ts';
import { ago, awaits, checking, failUpgrade, patch, setCondition, timesOutOn } from '../changes.ts';

const API = 'Deployment/shop/api';

/** Breaks the Deployment, and has its Kustomization time out on it. */
const broken = (breakIt, options) => (w) => {
  const { apps, api } = app(w, options);
  breakIt(w, api);
  timesOutOn(apps, api);
};
const pull = (error, options) => broken((w, api) => w.stall(api, 'ImagePullBackOff', error), options);
const unscheduled = (w, api, message, age = '20m') =>
  setCondition(
    w.unready(api, { state: {} }, { phase: 'Pending' }, age),
    'PodScheduled',
    'False',
    'Unschedulable',
    message,
    age,
  );
const refused = (message) =>
  broken((w, api) => {
    w.remove(w.unready(api));
    setCondition(api, 'ReplicaFailure', 'True', 'FailedCreate', message);
  });
const creating = (reason, message) => broken((w, api) => w.event(w.stall(api, 'ContainerCreating'), reason, message));

export const POD_CASES = [
  fires(
    'out-of-memory',
    'a release and two layers wait for an OOMKilled pod',
    API,
    (w) => {
      const { release, api } = chart(w);
      w.crash(api, { exitCode: 137, reason: 'OOMKilled' });
      timesOutOn(w.root, failUpgrade(release, 'context deadline exceeded'), 'Failed');
      awaits(w.kustomization('web'), 'root');
    },
    {
      severity: 'critical',
      says: /128Mi.*application.*will not retry/s,
      advises: /values or chart of HelmRelease shop\/api.*fleet, path `.\/clusters\/one`.*--reset/s,
      affects: ['HelmRelease/shop/api', 'Kustomization/flux-system/web'],
    },
  ),
  quiet('out-of-memory', 'the one kill was days ago', (w) => {
    const [pod] = w.podsOf(app(w).api);
    patch(pod.status.containerStatuses[0], {
      restartCount: 4,
      lastState: { terminated: { reason: 'OOMKilled', finishedAt: ago('72h') } },
    });
  }),

  fires(
    'crash-loop',
    'a container exits',
    API,
    broken((w, api) => w.crash(api, {}, 'FATAL no queue is configured')),
    { says: /no queue is configured/, advises: /^Correct.*logs -l app=api -n shop -c main/s },
  ),
  fires('crash-loop', 'nothing waits for it', API, (w) => w.crash(app(w).api), {
    severity: 'warning',
    says: /still shows Ready/,
    advises: /^Read.*logs pod\/api-5d8f-k2x -n shop -c main --previous/,
    affects: ['Kustomization/flux-system/apps'],
  }),
  fires('crash-loop', 'it is caught between two crashes', API, (w) => {
    const [pod] = w.podsOf(app(w).api);
    patch(pod.status.containerStatuses[0], {
      restartCount: 9,
      lastState: { terminated: { exitCode: 1, reason: 'Error', finishedAt: ago('20s') } },
    });
  }),
  fires(
    'crash-loop',
    'several apps die of one error',
    API,
    (w) => {
      const { apps, api } = app(w);
      for (const each of [api, w.applies(apps, w.workload('shop/cart'))])
        w.crash(each, {}, 'error: dial tcp db:5432: connection refused');
    },
    { affects: ['Deployment/shop/cart'] },
  ),
  fires(
    'crash-loop',
    'a StatefulSet keeps a broken pod of an old revision',
    'StatefulSet/shop/api',
    broken(
      (w, api) => {
        patch(w.crash(api), { metadata: { labels: { 'controller-revision-hash': 'api-1' } } });
        api.status.updateRevision = 'api-2';
      },
      { kind: 'StatefulSet' },
    ),
    { advises: /delete pod\/api-5d8f-k2x/ },
  ),
  quiet('crash-loop', 'Flux does not manage the pod', (w) => w.crash(w.workload('lab/toy'))),
  quiet(
    'crash-loop',
    'the release failed for a reason of its own first',
    (w) => failUpgrade(chart(w).release, 'template: api/x.yaml:3: nil pointer evaluating'),
    'helm-render-failed',
  ),

  fires(
    'probe-failing',
    'the liveness probe kills it',
    API,
    broken((w, api) =>
      w.event(w.crash(api, { exitCode: 137 }), 'Unhealthy', 'Liveness probe failed: connection refused'),
    ),
    { says: /liveness probe/ },
  ),
  fires(
    'probe-failing',
    'it never becomes ready',
    API,
    broken((w, api) => w.event(w.unready(api), 'Unhealthy', 'Readiness probe failed: HTTP 404')),
    { says: /HTTP 404/ },
  ),
  quiet('probe-failing', 'a rollout began a minute ago', (w) => {
    const { apps, api } = app(w);
    w.event(w.unready(api, {}, {}, '1m'), 'Unhealthy', 'Readiness probe failed: HTTP 503');
    awaits(w.kustomization('web'), checking(apps, '1m').metadata.name, '1m');
  }),

  fires('image-pull-failed', 'the tag is missing', API, pull('images.example.org/api:1.0.0: not found'), {
    says: /api:1\.0\.0.*does not exist/,
  }),
  fires(
    'image-pull-failed',
    'the pull Secret is missing',
    API,
    pull('401 Unauthorized', { pod: { imagePullSecrets: [{ name: 'pull' }] } }),
    { says: /pull Secret pull, which does not exist/ },
  ),
  fires('image-pull-failed', 'the registry limits the rate', API, pull('toomanyrequests: slow down'), {
    says: /limiting the rate/,
  }),
  fires('image-pull-failed', 'the platform is wrong', API, pull('no match for platform in manifest: not found'), {
    says: /architecture/,
  }),
  fires('image-pull-failed', 'the node cannot reach the registry', API, pull('dial tcp 192.0.2.4:443: i/o timeout'), {
    says: /own DNS, proxy/,
  }),
  fires(
    'image-pull-failed',
    'a variable was empty',
    API,
    broken((w, api) => w.stall(api, 'InvalidImageName'), { container: { image: 'api:' } }),
    { says: /variable/ },
  ),
  quiet('image-pull-failed', 'the first pull failed seconds ago', (w) =>
    w.stall(app(w).api, 'ErrImagePull', 'i/o timeout', '15s'),
  ),

  fires(
    'unschedulable',
    'no node has room',
    API,
    broken((w, api) => unscheduled(w, api, '0/3 nodes are available: 3 Insufficient cpu. preemption: none'), {
      container: { resources: { requests: { cpu: '64' } } },
    }),
    { says: /enough free cpu.*requests 64 of cpu/s },
  ),
  fires(
    'unschedulable',
    'no node matches',
    API,
    broken((w, api) => unscheduled(w, api, "3 node(s) didn't match Pod's node affinity/selector"), {
      pod: { nodeSelector: { pool: 'gpu' } },
    }),
    { says: /pool=gpu/ },
  ),
  quiet('unschedulable', 'the cluster is adding a node', (w) =>
    w.event(unscheduled(w, app(w).api, 'Insufficient cpu', '4m'), 'TriggeredScaleUp', 'pod triggered scale-up', {
      type: 'Normal',
    }),
  ),

  fires(
    'pod-creation-refused',
    'a quota is used up',
    API,
    refused('pods "api-x" is forbidden: exceeded quota: compute, requested: cpu=2'),
    { says: /ResourceQuota compute/ },
  ),
  fires(
    'pod-creation-refused',
    'Pod Security refuses',
    API,
    refused('pods "api-x" is forbidden: violates PodSecurity "restricted:latest": runAsNonRoot'),
    { says: /restricted/ },
  ),
  fires(
    'pod-creation-refused',
    'a policy cannot find the image',
    API,
    refused(
      'admission webhook "verify" denied the request: failed to verify image images.example.org/api:9: MANIFEST_UNKNOWN',
    ),
    { says: /api:9 does not exist/ },
  ),
  fires(
    'pod-creation-refused',
    'a webhook denies',
    API,
    refused('admission webhook "labels.example.org" denied the request: needs a team label'),
    { cautions: /Do not delete the webhook/ },
  ),
  quiet(
    'pod-creation-refused',
    'its ServiceAccount is the deeper fault',
    refused('error looking up service account shop/api: serviceaccount "api" not found'),
    'missing-reference',
  ),

  fires(
    'container-cannot-start',
    'a key is missing',
    API,
    broken((w, api) => w.stall(api, 'CreateContainerConfigError', "couldn't find key url in ConfigMap shop/settings")),
    { advises: /Add that key/ },
  ),
  fires(
    'container-cannot-start',
    'the pod gets no network',
    API,
    creating('FailedCreatePodSandBox', 'failed to assign an IP address to container'),
    { says: /CNI/ },
  ),
  fires(
    'container-cannot-start',
    'an init container never ends',
    API,
    broken((w, api) =>
      w.unready(api, {}, { phase: 'Pending', initContainerStatuses: [{ name: 'wait-db', state: { running: {} } }] }),
    ),
    { says: /init container wait-db/ },
  ),
  quiet(
    'container-cannot-start',
    'a whole Secret is missing',
    broken((w, api) => w.stall(api, 'CreateContainerConfigError', 'secret "db" not found')),
    'missing-reference',
  ),

  fires(
    'volume-not-mounted',
    'another node holds the volume',
    API,
    creating('FailedAttachVolume', 'Multi-Attach error for volume "pvc-1"'),
    { advises: /Recreate/ },
  ),
  quiet('volume-not-mounted', 'the mount error is hours old', (w) =>
    w.event(w.podsOf(app(w).api)[0], 'FailedMount', 'timed out', { age: '5h' }),
  ),

  fires(
    'pod-evicted',
    'its only pod was evicted',
    API,
    broken((w, api) =>
      w.unready(
        api,
        {},
        { phase: 'Failed', reason: 'Evicted', message: 'The node was low on resource: ephemeral-storage.' },
      ),
    ),
    { says: /ephemeral-storage/ },
  ),
  quiet('pod-evicted', 'the pod has been replaced', (w) =>
    patch(w.pod(w.ownedBy(app(w).api)[0], 'api-5d8f-old'), { status: { phase: 'Failed', reason: 'Evicted' } }),
  ),
];
