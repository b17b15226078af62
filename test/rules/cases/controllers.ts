import { app, chart, fires, quiet } from '../case.ts';
import { ago, checking, deleted, EARLIER, fail, patch, setCondition, untouched, written } from '../changes.ts';

const KUSTOMIZE = 'Deployment/flux-system/kustomize-controller';
const APPS = 'Kustomization/flux-system/apps';

const kustomize = (w) => w.controllers['kustomize-controller'];
const behind = (object) => patch(object, { status: { lastAppliedRevision: EARLIER } });
const exits = (words, options) => (w) =>
  w.crash(
    w.reinstall('kustomize-controller', options),
    {},
    JSON.stringify({ level: 'error', msg: 'unable to start', error: words }),
  );
const proxied = (exceptions) => ({
  env: [
    { name: 'HTTPS_PROXY', value: 'http://proxy.example.org:3128' },
    { name: 'NO_PROXY', value: exceptions },
  ],
});
const API_ERROR = 'Get "https://10.96.0.1:443/api": Forbidden by gateway';
const lease = (w, holder, age) =>
  w.add('Lease', 'flux-system/kustomize-controller-leader-election', {
    spec: { holderIdentity: `${holder}_1`, renewTime: ago(age) },
  });

function restarted(w, restartCount, exitCode) {
  const [pod] = w.podsOf(kustomize(w));
  patch(pod.status.containerStatuses[0], {
    restartCount,
    lastState: { terminated: { exitCode, finishedAt: ago('20m') } },
  });
  return pod;
}
function waiters(w, amount, age) {
  for (let index = 0; index < amount; index++) {
    const waiter = checking(w.kustomization(`slow-${index}`), age, '48h0m0s');
    fail(w.applies(waiter, w.add('gadgets.example.org/v1/Widget', `shop/slow-${index}`)), 'Pending', 'queued', age);
  }
}
function claimInUse(w, age) {
  const { apps } = app(w, { pod: { volumes: [{ persistentVolumeClaim: { claimName: 'data' } }] } });
  const claim = w.applies(
    apps,
    w.add('PersistentVolumeClaim', 'shop/data', { spec: { volumeName: 'disk' }, status: { phase: 'Bound' } }),
  );
  w.add('PersistentVolume', 'disk', { spec: { persistentVolumeReclaimPolicy: 'Delete' } });
  return age ? deleted(claim, age, 'kubernetes.io/pvc-protection') : claim;
}
function deleteFluxNamespace(w) {
  deleted(w.find('Namespace', 'flux-system'), '30m');
  for (const object of w.objects.filter(({ metadata }) => metadata.namespace === 'flux-system' && metadata.finalizers))
    deleted(object, '30m');
}

export const CONTROLLER_CASES = [
  fires(
    'controller-down',
    'it is scaled to zero',
    KUSTOMIZE,
    (w) => {
      w.remove(...w.ownedBy(patch(kustomize(w), { spec: { replicas: 0 }, status: { readyReplicas: 0 } })));
      behind(app(w).apps);
    },
    {
      severity: 'critical',
      says: /apps still shows Ready at an old revision/,
      advises: /--replicas=1/,
      affects: [APPS],
    },
  ),
  fires('controller-down', 'it runs out of memory', KUSTOMIZE, (w) => w.crash(kustomize(w), { reason: 'OOMKilled' }), {
    says: /Flux itself/,
    advises: /in the cluster first.*kubectl edit/,
  }),
  fires('controller-down', 'its API traffic goes to a proxy', KUSTOMIZE, exits(API_ERROR, proxied('.svc')), {
    advises: /Add 10\.96\.0\.1.*NO_PROXY/,
  }),
  fires('controller-down', 'NO_PROXY covers the API server', KUSTOMIZE, exits(API_ERROR, proxied('.svc,10.0.0.0/8')), {
    says: /cannot reach the Kubernetes API server/,
  }),
  fires('controller-down', 'a flag was removed', KUSTOMIZE, exits('unknown flag: --old'), {
    says: /does not accept one of its flags/,
  }),
  fires(
    'controller-down',
    'its CRDs are older',
    KUSTOMIZE,
    exits('no matches for kind "Bucket" in version "source.toolkit.fluxcd.io/v1"'),
    { says: /out of step/ },
  ),
  fires(
    'controller-down',
    'a deletion waits for it',
    KUSTOMIZE,
    (w) => w.crash(kustomize(w)) && deleted(app(w).apps, '1h'),
    { cautions: /deletes .*Deployment shop\/api/ },
  ),
  fires('controller-down', 'its old pod does not go', KUSTOMIZE, (w) => deleted(w.unready(kustomize(w)), '40m'), {
    says: /stuck Terminating/,
  }),
  fires('controller-down', 'its cache is damaged', KUSTOMIZE, exits('unable to open the Badger database'), {
    advises: /rollout restart/,
  }),
  quiet('controller-down', 'it restarted seconds ago', (w) => w.unready(kustomize(w), {}, {}, '10s')),
  quiet('controller-down', 'a standby replica is not ready', (w) => {
    const source = patch(w.controllers['source-controller'], { spec: { replicas: 2 }, status: { replicas: 2 } });
    setCondition(w.pod(w.ownedBy(source)[0], 'source-controller-5d8f-standby'), 'Ready', 'False');
  }),

  fires(
    'controller-missing',
    'image objects have no controller',
    'Deployment/flux-system/image-reflector-controller',
    (w) => untouched(w.flux('ImageRepository', 'flux-system/api')),
    { advises: /--components-extra/ },
  ),
  quiet('controller-missing', 'nothing needs it', (w) => w.remove(w.controllers['helm-controller'])),
  quiet('controller-missing', 'Deployments could not be listed', (w) => w.forbidden.push('Deployment')),

  fires(
    'controller-not-leading',
    'its Lease has lapsed',
    KUSTOMIZE,
    (w) => lease(w, 'kustomize-controller-5d8f-k2x', '40m'),
    { says: /40 minutes ago/ },
  ),
  fires(
    'controller-not-leading',
    'a stranger holds its Lease',
    KUSTOMIZE,
    (w) => lease(w, 'twin', '2s') && behind(app(w).apps),
    { says: /held by twin/, affects: [APPS] },
  ),
  quiet('controller-not-leading', 'its pod renews the Lease', (w) => lease(w, 'kustomize-controller-5d8f-k2x', '2s')),

  fires(
    'workers-exhausted',
    'four checks starve the rest',
    KUSTOMIZE,
    (w) => {
      waiters(w, 4, '8m');
      behind(app(w).apps);
    },
    {
      says: /apps is starved.*slow-0 has waited 8 minutes of 48h for Widget shop\/slow-0/s,
      advises: /^Free the workers in the cluster first.*then restart the controller.*flux suspend/,
      cautions: /would prune/,
      alongside: ['resource-not-ready'],
    },
  ),
  quiet(
    'workers-exhausted',
    'there are more workers',
    (w) => w.reinstall('kustomize-controller', { args: ['--concurrent', '10'] }) && waiters(w, 4, '12m'),
  ),
  quiet('workers-exhausted', 'a commit has just set four checks off', (w) => {
    waiters(w, 4, '20s');
    behind(app(w).apps);
    w.git.status.artifact.lastUpdateTime = ago('25s');
  }),

  fires('waiting-on-old-spec', 'the spec changed during a long check', APPS, (w) =>
    patch(checking(app(w).apps, '5m'), { metadata: { generation: 2 } }),
  ),
  quiet('waiting-on-old-spec', 'the check will soon end anyway', (w) =>
    patch(checking(app(w).apps, '1m', '5m0s'), { metadata: { generation: 2 } }),
  ),

  fires('reconciliation-overdue', 'one object is behind for no visible reason', APPS, (w) => behind(app(w).apps), {
    says: /has not applied main@a1a1a1a/,
  }),
  fires(
    'reconciliation-overdue',
    'the controller cannot list a kind',
    KUSTOMIZE,
    (w) => {
      untouched(w.kustomization('apps'));
      w.print(
        w.podsOf(kustomize(w))[0],
        'E0302 11:59:00 reflector.go: failed to list *v1.Bucket: buckets is forbidden',
      );
    },
    { says: /RBAC/ },
  ),
  fires('reconciliation-overdue', 'every status is older than its interval allows', KUSTOMIZE, (w) => {
    for (const each of [w.root, app(w).apps]) setCondition(each, 'Ready', 'True', '', '', '9h');
  }),
  fires('reconciliation-overdue', 'a changed spec is not looked at', 'HelmRelease/shop/api', (w) => {
    const release = setCondition(chart(w).release, 'Ready', 'True', '', '', '9h');
    written(patch(release, { metadata: { generation: 2 } }), 'kustomize-controller', '1h', { 'f:spec': {} });
  }),
  quiet(
    'reconciliation-overdue',
    'the commit is seconds old',
    (w) => behind(app(w).apps) && patch(w.git, { status: { artifact: { lastUpdateTime: ago('10s') } } }),
  ),
  quiet(
    'reconciliation-overdue',
    'only a success would move observedGeneration',
    (w) => fail(patch(app(w).apps, { metadata: { generation: 2 } }), 'BuildFailed', 'kustomize build failed'),
    'build-failed',
  ),

  fires(
    'version-skew',
    'one controller is older',
    KUSTOMIZE,
    (w) => w.reinstall('kustomize-controller', { tag: 'v1.4.0' }),
    { severity: 'info', says: /Flux 2\.4/ },
  ),
  quiet('version-skew', 'only patch versions differ', (w) => w.reinstall('kustomize-controller', { tag: 'v1.8.5' })),

  fires(
    'flux-namespace-terminating',
    'the controllers went first',
    'Namespace/flux-system',
    (w) => {
      w.applies(w.root, claimInUse(w) && w.find('Namespace', 'shop'));
      w.remove(...Object.values(w.controllers));
      deleteFluxNamespace(w);
    },
    {
      says: /finalizers\.fluxcd\.io.*shop\/data \(reclaim policy Delete.*whole namespace shop/s,
      advises: /flux uninstall --namespace=flux-system/,
      affects: [APPS],
    },
  ),
  quiet('flux-namespace-terminating', 'another namespace is deleted', (w) =>
    deleted(w.add('Namespace', 'preview'), '20s'),
  ),

  fires(
    'deletion-stuck',
    'a pod still mounts the claim',
    'PersistentVolumeClaim/shop/data',
    (w) => claimInUse(w, '3h'),
    { advises: /Retain.*--replicas=0/s, cautions: /data is destroyed/ },
  ),
  fires(
    'deletion-stuck',
    'the owner of a finalizer is gone',
    'Widget/old/one',
    (w) => {
      deleted(w.add('gadgets.example.org/v1/Widget', 'old/one'), '2h', 'gadgets.example.org/clean');
      deleted(w.find('Namespace', 'old'), '2h');
    },
    { says: /gadgets\.example\.org\/clean.*uninstalled/s, affects: ['Namespace/old'] },
  ),
  fires(
    'deletion-stuck',
    'an uninstall fails',
    'HelmRelease/shop/api',
    (w) => w.logError(deleted(chart(w).release, '1h'), 'failed to delete release: api'),
    { says: /failed to delete release/ },
  ),
  fires(
    'deletion-stuck',
    'only the conditions tell',
    'Namespace/old',
    (w) =>
      setCondition(
        deleted(w.add('Namespace', 'old'), '2h'),
        'NamespaceContentRemaining',
        'True',
        '',
        'things.example.org has 1 resource instances',
      ),
    { says: /things\.example\.org/ },
  ),
  quiet('deletion-stuck', 'the deletion is a minute old', (w) => deleted(chart(w).release, '1m')),

  fires(
    'controller-restarting',
    'it keeps losing its lease',
    KUSTOMIZE,
    (w) => w.print(restarted(w, 30, 1), 'error: leader election lost', true),
    { severity: 'warning', says: /30 times.*API server/s },
  ),
  quiet('controller-restarting', 'its node was rebooted', (w) => restarted(w, 30, 255)),
  quiet('controller-restarting', 'it restarted twice', (w) => restarted(w, 2, 1)),
];
