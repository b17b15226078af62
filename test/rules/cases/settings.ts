import { app, fires, quiet } from '../case.ts';
import { fail, patch, timesOutOn } from '../changes.ts';
import { applying, failing, recovered } from './kustomization.ts';

const APPS = 'Kustomization/flux-system/apps';
const SOURCE_CONTROLLER = 'Deployment/flux-system/source-controller';
const DOWNLOAD = 'failed to download archive: GET http://source-controller.flux-system.svc.cluster.local./x.tar.gz: ';
const remote = (reason, error) => (w) =>
  w.add('Secret', 'flux-system/far') && failing(reason, error, { kubeConfig: { secretRef: { name: 'far' } } })(w);
const download =
  (error, prepare = () => {}) =>
  (w) => {
    w.add('Service', 'flux-system/source-controller', { spec: { selector: { app: 'source-controller' } } });
    prepare(w);
    failing('ArtifactFailed', DOWNLOAD + error)(w);
  };

export const SETTING_CASES = [
  fires(
    'artifact-download-failed',
    'packets are dropped',
    SOURCE_CONTROLLER,
    download('dial tcp 10.0.0.5:80: i/o timeout'),
    { says: /pod network/, affects: [APPS] },
  ),
  fires(
    'artifact-download-failed',
    'the cluster has another domain',
    SOURCE_CONTROLLER,
    download('lookup source-controller: no such host'),
    { advises: /--cluster-domain/ },
  ),
  fires(
    'artifact-download-failed',
    'a policy denies all ingress',
    'NetworkPolicy/flux-system/deny',
    download('i/o timeout', (w) =>
      w.add('NetworkPolicy', 'flux-system/deny', { spec: { podSelector: {}, policyTypes: ['Ingress'] } }),
    ),
  ),
  fires(
    'artifact-download-failed',
    'the request goes to a proxy',
    'Deployment/flux-system/kustomize-controller',
    download('status: 503', (w) =>
      w.reinstall('kustomize-controller', { env: [{ name: 'HTTP_PROXY', value: 'http://proxy:3128' }] }),
    ),
    { advises: /NO_PROXY/ },
  ),
  quiet(
    'artifact-download-failed',
    'source-controller is down',
    download('connection refused', (w) => w.crash(w.controllers['source-controller'])),
    'controller-down',
  ),

  fires(
    'reference-denied',
    'tenants are kept apart',
    APPS,
    failing('AccessDenied', "can't access 'GitRepository/other/x', cross-namespace references have been blocked"),
  ),
  quiet(
    'reference-denied',
    'a gate is the reason',
    failing('AccessDenied', "can't access 'ExternalArtifact/a/b', ExternalArtifact feature gate is disabled"),
    'feature-gate-disabled',
  ),
  fires(
    'feature-gate-disabled',
    'a field needs one',
    APPS,
    failing('FeatureGateDisabled', 'to use spec.decryption.serviceAccountName, enable ObjectLevelWorkloadIdentity'),
  ),
  recovered('feature-gate-disabled', 'feature gate is disabled'),
  fires(
    'spec-invalid',
    'an expression does not parse',
    APPS,
    failing('InvalidCELExpression', 'Syntax error: mismatched input'),
  ),
  recovered('spec-invalid', 'failed to parse the CEL expression'),

  fires(
    'remote-cluster-failure',
    'its health check fails',
    APPS,
    remote('HealthCheckFailed', "timeout waiting for: [Deployment/shop/api status: 'InProgress']"),
    { advises: /--context REMOTE/ },
  ),
  fires(
    'remote-cluster-failure',
    'it is out of reach',
    APPS,
    remote('ReconciliationFailed', 'dial tcp 192.0.2.7:6443: i/o timeout'),
  ),
  quiet(
    'remote-cluster-failure',
    'the same check fails in this cluster',
    (w) => {
      const { apps, api } = app(w);
      w.crash(api);
      timesOutOn(apps, api);
    },
    'crash-loop',
  ),

  fires(
    'api-server-trouble',
    'etcd is full',
    APPS,
    applying('Service/shop/api apply failed: etcdserver: mvcc: database space exceeded'),
  ),
  recovered('api-server-trouble', 'etcdserver: leader changed'),

  fires('unexplained-failure', 'no rule knows the error', APPS, applying('the moon is in the wrong phase'), {
    severity: 'critical',
    says: /fails: the moon is in the wrong phase/,
  }),
  fires(
    'unexplained-failure',
    'the awaited object was not collected',
    'Deployment/shop/api',
    (w) => {
      const { apps, api } = app(w);
      w.forbidden = ['Deployment', 'ReplicaSet', 'Pod'];
      timesOutOn(apps, api);
    },
    { says: /not in the snapshot/ },
  ),
  quiet(
    'unexplained-failure',
    'only the log spells the error out',
    (w) => w.logError(applying('reconciliation stopped')(w), 'namespaces "x" not found'),
    'namespace-missing',
  ),

  fires(
    'artifact-download-failed',
    'a standby replica answers',
    SOURCE_CONTROLLER,
    (w) => {
      patch(w.controllers['source-controller'], {
        spec: { replicas: 2 },
        status: { replicas: 2, updatedReplicas: 2, readyReplicas: 2, availableReplicas: 2 },
      });
      fail(app(w).apps, 'ArtifactFailed', 'Source is not ready, artifact not found, retrying in 30s', '1h');
    },
    { says: /only the leader/ },
  ),
  fires(
    'kind-not-served',
    "one of Flux's optional controllers is missing",
    APPS,
    applying('no matches for kind "ImagePolicy" in version "image.toolkit.fluxcd.io/v1"'),
    { advises: /--components-extra/ },
  ),
  fires(
    'object-invalid',
    'the live object is unreadable',
    APPS,
    applying('failed to create manager for existing fields: duplicate entries for key'),
    { advises: /live object/ },
  ),
];
