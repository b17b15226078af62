import { chart, fires, quiet } from '../case.ts';
import { fail, failUpgrade } from '../changes.ts';
import { applying, failing, recovered } from './kustomization.ts';

const APPS = 'Kustomization/flux-system/apps';
const NO_PATH = 'kustomization path not found: stat /tmp/k-1234567/x: no such file or directory';
const ENCRYPTED = 'Secret/shop/login is SOPS encrypted, configuring decryption is required';
const NO_KIND = 'Widget/shop/one dry-run failed: no matches for kind "Widget" in version "gadgets.example.org/v2"';

const building = (error, spec) => failing('BuildFailed', error, spec);
export const APPLYING_CASES = [
  fires('path-not-found', 'a folder has moved', APPS, failing('ArtifactFailed', NO_PATH), {
    advises: /spec\.path.*sourceignore/s,
  }),
  fires('path-not-found', 'the path has a backslash', APPS, failing('ArtifactFailed', NO_PATH, { path: '.\\apps' }), {
    advises: /`\.\/apps`/,
  }),
  fires(
    'path-not-found',
    'several share a missing parent',
    'Kustomization/flux-system/a',
    (w) => {
      for (const name of 'abc') fail(w.kustomization(name, { path: `./new/${name}` }), 'ArtifactFailed', NO_PATH);
    },
    { affects: ['Kustomization/flux-system/c'] },
  ),
  quiet(
    'path-not-found',
    'a listed file is missing',
    building('kustomize build failed: accumulating resources: open x.yaml: no such file or directory'),
    'build-failed',
  ),

  fires(
    'build-failed',
    'an object is included twice',
    APPS,
    building('kustomize build failed: may not add resource with an already registered id: x'),
    { says: /included twice/, advises: /flux build kustomization apps/ },
  ),
  recovered('build-failed', 'kustomize build failed: yaml: line 3'),

  fires(
    'decryption-failed',
    'no key opens the file',
    APPS,
    building("decryption failed for 'login': failed to decrypt sops data key"),
    { advises: /agekey/ },
  ),
  fires('decryption-failed', 'decryption is not set up', APPS, applying(ENCRYPTED), { advises: /spec\.decryption/ }),
  fires(
    'decryption-failed',
    "it builds another one's folder",
    APPS,
    (w) => {
      w.kustomization('inner', { path: './apps/shop', decryption: { provider: 'sops' } });
      applying(ENCRYPTED)(w);
    },
    { says: /lies inside/, cautions: /Do not give/ },
  ),
  quiet(
    'decryption-failed',
    'the key Secret is missing',
    building('cannot get sops decryption Secret: secrets "age" not found', {
      decryption: { secretRef: { name: 'age' } },
    }),
    'missing-reference',
  ),

  fires(
    'substitution-failed',
    'a variable is not set',
    APPS,
    building(`post build failed for 'api': variable not set (strict mode): "REGION"`),
    { says: /variable REGION/ },
  ),
  fires(
    'substitution-failed',
    'a CRD has example text',
    APPS,
    building(
      `post build failed for 'CustomResourceDefinition.v1/x.example.org': variable not set (strict mode): "var"`,
    ),
    { advises: /substitute: disabled/ },
  ),
  quiet(
    'substitution-failed',
    'the ConfigMap is missing',
    building(`post build failed for 'api': configmaps "vars" not found`, {
      postBuild: { substituteFrom: [{ kind: 'ConfigMap', name: 'vars' }] },
    }),
    'missing-reference',
  ),

  fires('kind-not-served', 'the CRD is not installed', APPS, applying(NO_KIND), { advises: /dependsOn/ }),
  fires(
    'kind-not-served',
    'only another version is served',
    APPS,
    (w) => w.add('gadgets.example.org/v1/Widget', 'shop/two') && applying(NO_KIND)(w),
    { says: /serves Widget as v1/ },
  ),
  quiet(
    'kind-not-served',
    'the release that installs the CRD is failing',
    (w) => failUpgrade(w.release('ops/gadgets'), 'chart requires kubeVersion: >=2') && applying(NO_KIND)(w),
    'helm-chart-unfit',
  ),

  fires(
    'namespace-missing',
    'nothing creates it',
    APPS,
    applying('Service/shopp/api not found: namespaces "shopp" not found'),
    { says: /similar name exists: shop/ },
  ),
  fires(
    'namespace-missing',
    'a manifest names none',
    APPS,
    applying('Service/api namespace not specified: the server could not find the requested resource'),
  ),
  recovered('namespace-missing', 'namespaces "shop" not found'),

  fires(
    'admission-denied',
    'a webhook says no',
    APPS,
    applying(
      'Service/shop/api dry-run failed (Forbidden): admission webhook "p.example.org" denied the request: needs a label',
    ),
    { says: /not RBAC/ },
  ),
  quiet(
    'admission-denied',
    'RBAC says no',
    applying('Service/shop/api dry-run failed (Forbidden): User "someone" cannot patch resource "services"'),
    'rbac-forbidden',
  ),

  fires(
    'rbac-forbidden',
    "a tenant's account lacks a right",
    APPS,
    (w) => {
      w.add('ServiceAccount', 'flux-system/tenant');
      applying(
        'Namespace/x dry-run failed (Forbidden): User "system:serviceaccount:flux-system:tenant" cannot patch resource "namespaces"',
        { serviceAccountName: 'tenant' },
      )(w);
    },
    { says: /patch namespaces.*impersonates/s },
  ),
  quiet(
    'rbac-forbidden',
    'the default account does not exist',
    (w) => {
      w.reinstall('kustomize-controller', { args: ['--default-service-account=tenant'] });
      applying('User "system:serviceaccount:flux-system:tenant" cannot patch resource "services"')(w);
    },
    'missing-reference',
  ),

  fires(
    'immutable-field',
    "a Job's image changes",
    APPS,
    applying('Job/shop/seed dry-run failed (Invalid): spec.template: field is immutable'),
    { advises: /delete job\/seed.*force: enabled/s },
  ),
  fires(
    'immutable-field',
    "a claim's class changes",
    APPS,
    applying('PersistentVolumeClaim/shop/data dry-run failed (Invalid): spec is immutable after creation'),
    { advises: /^(?!.*kubectl delete)/s, cautions: /data would be destroyed/ },
  ),
  recovered('immutable-field', 'field is immutable'),

  fires(
    'object-invalid',
    'a number stands for a string',
    APPS,
    applying(
      'Deployment/shop/api dry-run failed: failed to create typed patch object: .env[0].value: expected string, got 8',
    ),
    { advises: /quote it/ },
  ),
  recovered('object-invalid', 'Service "api" is invalid'),

  fires(
    'field-conflict',
    'another manager owns a field',
    'HelmRelease/shop/api',
    (w) => failUpgrade(chart(w).release, 'conflict with "scaler" using apps/v1: .spec.replicas'),
    { says: /scaler/ },
  ),
  recovered('field-conflict', 'conflict with "scaler"'),

  fires(
    'crd-stored-version',
    'Flux drops a beta',
    APPS,
    applying(
      'CustomResourceDefinition/alerts.notification.toolkit.fluxcd.io dry-run failed (Invalid): status.storedVersions[0]: Invalid value: "v1beta2"',
    ),
    { advises: /flux migrate/ },
  ),
  quiet(
    'crd-stored-version',
    'a CRD is invalid otherwise',
    applying('CustomResourceDefinition/x.example.org dry-run failed (Invalid): spec.scope: Required value'),
    'object-invalid',
  ),
];
