import { app, chart, fires, quiet } from '../case.ts';
import { ago, EARLIER, patch, setCondition, written } from '../changes.ts';

const API = 'Deployment/shop/api';
const APPS = 'Kustomization/flux-system/apps';
const ALERT = 'Alert/flux-system/all';
const REPLICAS = { 'f:spec': { 'f:replicas': {} } };

const reapplied = (w, apps, count) =>
  w.event(apps, 'Progressing', 'Deployment/shop/api configured', { type: 'Normal', count, first: '5h' });
function autoscaled(w, writer) {
  const { apps, api } = app(w);
  const autoscaler = w.add('HorizontalPodAutoscaler', 'shop/api', {
    spec: { scaleTargetRef: { kind: 'Deployment', name: 'api' }, maxReplicas: 9 },
  });
  w.event(autoscaler, 'SuccessfulRescale', 'New size: 5', { type: 'Normal', count: 30 });
  written(api, writer, '1m', REPLICAS);
  return apps;
}
function dropped(w, annotations) {
  const { apps, api } = app(w);
  apps.status.inventory.entries.pop();
  patch(apps, { spec: { prune: false } });
  patch(api, { metadata: { annotations } });
}
function chartFromGit(w, reconcileStrategy) {
  chart(w);
  const spec = { reconcileStrategy, sourceRef: { kind: 'GitRepository', name: 'fleet' } };
  patch(w.find('HelmChart', 'shop-api'), { spec, status: { artifact: { lastUpdateTime: ago('90h') } } });
}
function alert(w, source) {
  w.setting('Provider', 'flux-system/chat', { type: 'slack' });
  return w.setting('Alert', 'flux-system/all', {
    providerRef: { name: 'chat' },
    eventSources: [{ kind: 'Kustomization', name: '*', ...source }],
  });
}
const receiver = (w, name) => w.flux('Receiver', 'flux-system/push', { resources: [{ kind: 'GitRepository', name }] });
const imageUpdate = (age, spec) => (w) => {
  app(w);
  for (const component of ['image-reflector-controller', 'image-automation-controller'])
    w.controller(component, { tag: 'v1.1.0' });
  setCondition(
    w.flux('ImagePolicy', 'flux-system/api', {}, { latestRef: { name: 'images.example.org/api', tag: '1.1.0' } }),
    'Ready',
    'True',
    '',
    '',
    age,
  );
  patch(w.git, { spec: { ref: { branch: 'main' } } });
  w.flux('ImageUpdateAutomation', 'flux-system/images', spec);
};

const sorted = (order) => (w) => {
  imageUpdate('4m', {})(w);
  patch(w.find('ImagePolicy', 'api'), { spec: { policy: { alphabetical: { order } } } });
};

export const SILENT_CASES = [
  fires('two-owners', 'two Kustomizations list it', API, (w) => w.applies(w.kustomization('legacy'), app(w).api), {
    severity: 'warning',
    says: /flux-system\/apps and flux-system\/legacy/,
  }),
  fires(
    'two-owners',
    'they share only a Namespace',
    'Namespace/shop',
    (w) => w.applies(app(w).apps, w.applies(w.root, w.find('Namespace', 'shop'))),
    { severity: 'info' },
  ),
  quiet('two-owners', 'it is moving from one to the other', (w) => {
    w.applies(patch(w.kustomization('legacy'), { status: { lastAppliedRevision: EARLIER } }), app(w).api);
    w.git.status.artifact.lastUpdateTime = ago('5s');
  }),

  fires(
    'autoscaler-conflict',
    'each run undoes the autoscaler',
    API,
    (w) => reapplied(w, autoscaled(w, 'kube-controller-manager'), 30),
    { severity: 'warning', advises: /Remove `replicas`/ },
  ),
  fires('autoscaler-conflict', 'Flux owns the field', API, (w) => autoscaled(w, 'kustomize-controller')),
  quiet('autoscaler-conflict', 'Git leaves the replicas out', (w) => autoscaled(w, 'kube-controller-manager')),

  fires(
    'apply-loop',
    'another controller rewrites it',
    API,
    (w) => {
      const { apps, api } = app(w);
      written(api, 'tuner', '1m', REPLICAS);
      reapplied(w, apps, 30);
    },
    { says: /field manager tuner/ },
  ),
  quiet('apply-loop', 'a few commits changed it', (w) => reapplied(w, app(w).apps, 6)),

  fires('manual-edit', 'someone ran kubectl edit', API, (w) => written(app(w).api, 'kubectl-edit', '2m', REPLICAS), {
    severity: 'info',
    says: /spec\.replicas/,
  }),
  quiet('manual-edit', 'the write went to a subresource', (w) =>
    written(app(w).api, 'kubectl', '2m', REPLICAS, 'scale'),
  ),

  fires(
    'object-not-reconciled',
    'it is switched off',
    API,
    (w) => patch(app(w).api, { metadata: { annotations: { 'kustomize.toolkit.fluxcd.io/reconcile': 'disabled' } } }),
    { severity: 'info' },
  ),
  quiet('object-not-reconciled', 'only pruning is', (w) =>
    patch(app(w).api, { metadata: { annotations: { 'kustomize.toolkit.fluxcd.io/prune': 'disabled' } } }),
  ),

  fires('left-behind', 'prune is off', API, (w) => dropped(w), { severity: 'warning', says: /prune: false/ }),
  quiet('left-behind', 'it was kept on purpose', (w) =>
    dropped(w, { 'kustomize.toolkit.fluxcd.io/prune': 'disabled' }),
  ),

  fires(
    'chart-not-repackaged',
    'the repository has moved on',
    'HelmRelease/shop/api',
    (w) => chartFromGit(w, 'ChartVersion'),
    { severity: 'info' },
  ),
  quiet('chart-not-repackaged', 'it follows revisions', (w) => chartFromGit(w, 'Revision')),

  fires(
    'applies-nothing',
    'it has just pruned everything',
    APPS,
    (w) => {
      const apps = patch(w.kustomization('apps'), { status: { inventory: { entries: [] } } });
      w.remove(w.find('ConfigMap', 'apps-settings'));
      w.event(apps, 'Progressing', 'Deployment/shop/api deleted', { type: 'Normal' });
    },
    { severity: 'warning' },
  ),
  quiet('applies-nothing', 'its version of Flux keeps no inventory', (w) =>
    patch(app(w).apps, { status: { inventory: undefined } }),
  ),

  fires(
    'source-pinned',
    'a commit overrides the branch',
    'GitRepository/flux-system/fleet',
    (w) => patch(w.git, { spec: { ref: { branch: 'main', commit: 'a1a1a1' } } }),
    { severity: 'info' },
  ),
  quiet('source-pinned', 'it follows a tag and nothing else', (w) => patch(w.git, { spec: { ref: { tag: 'v1' } } })),

  fires('alert-matches-nothing', 'the namespace is a wildcard', ALERT, (w) => alert(w, { namespace: '*' }), {
    severity: 'warning',
    says: /literally/,
  }),
  fires(
    'alert-matches-nothing',
    'the releases are in other namespaces',
    ALERT,
    (w) => chart(w) && alert(w, { kind: 'HelmRelease' }),
    { says: /exist only in shop/ },
  ),
  quiet('alert-matches-nothing', 'it matches', (w) => alert(w)),

  fires(
    'notification-failed',
    'the service refuses',
    'Provider/flux-system/chat',
    (w) => w.event(alert(w), 'NotificationDispatchFailed', 'request failed with status 403'),
    { advises: /renew the token/, affects: [ALERT] },
  ),
  fires(
    'notification-failed',
    'events do not reach the controller',
    'Deployment/flux-system/kustomize-controller',
    (w) => {
      alert(w);
      for (const age of ['9m', '1m']) w.logError(w.root, 'unable to record event: no such host', age);
    },
  ),
  quiet('notification-failed', 'the failure is history', (w) =>
    w.event(alert(w), 'NotificationDispatchFailed', 'status 403', { age: '3h' }),
  ),

  fires(
    'receiver-ineffective',
    'it names what does not exist',
    'Receiver/flux-system/push',
    (w) => receiver(w, 'cluster'),
    { says: /has only fleet/ },
  ),
  fires('receiver-ineffective', 'the token differs', 'Receiver/flux-system/push', (w) =>
    w.logError(receiver(w, 'fleet'), 'unable to validate payload: signature check failed'),
  ),
  quiet('receiver-ineffective', 'it names all by a wildcard', (w) => receiver(w, '*')),

  fires(
    'image-update-not-applied',
    'the marker is missing',
    'ImageUpdateAutomation/flux-system/images',
    imageUpdate('3h', {}),
    { severity: 'warning', advises: /"\$imagepolicy": "flux-system:api"/ },
  ),
  fires(
    'image-update-not-applied',
    'the path leaves the app out',
    'ImageUpdateAutomation/flux-system/images',
    imageUpdate('3h', { update: { path: './clusters' } }),
    { says: /does not hold the workload's folder/ },
  ),
  fires(
    'image-update-not-applied',
    'it pushes to another branch',
    'ImageUpdateAutomation/flux-system/images',
    imageUpdate('3h', { git: { push: { branch: 'updates' } } }),
    { severity: 'info' },
  ),
  quiet('image-update-not-applied', 'the tag is minutes old', imageUpdate('4m', {})),

  fires(
    'notification-failed',
    'only the log shows it',
    'Provider/flux-system/chat',
    (w) => {
      const line = {
        level: 'error',
        ts: ago('5m'),
        msg: 'failed to send notification',
        error: 'invalid control character in URL',
      };
      w.print(w.podsOf(w.controllers['notification-controller'])[0], JSON.stringify(line));
      alert(w);
    },
    { advises: /newline/ },
  ),
  fires('apply-loop', 'an object is created and deleted in turn', APPS, (w) => {
    const { apps } = app(w);
    for (const verb of ['created', 'deleted'])
      w.event(apps, 'Progressing', `Policy/egress ${verb}`, { type: 'Normal', count: 4 });
  }),
  fires(
    'image-update-not-applied',
    'its pushes never arrive',
    'ImageUpdateAutomation/flux-system/images',
    (w) => {
      imageUpdate('3h', { sourceRef: { kind: 'GitRepository', name: 'fleet' } })(w);
      for (const age of ['2m', '7m'])
        w.event(w.find('ImageUpdateAutomation', 'images'), 'Succeeded', 'pushed commit', { type: 'Normal', age });
    },
    { says: /one push after another/ },
  ),

  fires('image-policy-descending', 'it sorts backwards', 'ImagePolicy/flux-system/api', sorted('desc'), {
    severity: 'info',
  }),
  quiet('image-policy-descending', 'it sorts forwards', sorted('asc')),
];
