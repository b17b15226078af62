// A healthy Flux cluster for rule tests. A case then breaks one thing in it.
import { SnapshotBuilder } from '../../src/bundle/builder.ts';
import { controllerNameOf, fluxGroupOf } from '../../src/flux/kinds.ts';
import { KUBE_GROUPS } from '../../src/kube/kinds.ts';
import { groupOf } from '../../src/kube/ref.ts';
import { formatTime } from '../../src/kube/time.ts';
import { ago, HEAD, NOW, patch, setCondition } from './changes.ts';

const COMPONENTS = ['source-controller', 'kustomize-controller', 'helm-controller', 'notification-controller'];

export class World {
  objects = [];
  logs = new Map();
  /** Kinds that the collector was not allowed to list. */
  forbidden = [];
  facts = { kubernetesVersion: 'v1.34.0' };
  controllers = {};
  #serial = 0;

  constructor() {
    this.node = setCondition(this.add('Node', 'worker'), 'Ready', 'True');
    for (const component of COMPONENTS) this.controllers[component] = this.controller(component);
    this.git = this.source('GitRepository', 'flux-system/fleet', {
      url: 'https://git.example.org/ops/fleet',
      secretRef: { name: 'git-login' },
    });
    this.add('Secret', 'flux-system/git-login');
    this.root = this.kustomization('root', { path: './clusters/one' });
    this.applies(this.root, this.git, ...Object.values(this.controllers));
  }

  /** `type` is a built-in kind, or `group/version/Kind`. */
  add(type, path, body = {}) {
    const kind = type.split('/').pop();
    const apiVersion = type.includes('/')
      ? type.slice(0, -kind.length - 1)
      : [KUBE_GROUPS[kind], 'v1'].filter(Boolean).join('/');
    const [name, namespace] = path.split('/').reverse();
    if (namespace && !this.find('Namespace', namespace)) this.add('Namespace', namespace);
    const metadata = { name, namespace, uid: `uid-${++this.#serial}`, generation: 1, creationTimestamp: ago('240h') };
    const object = patch({ apiVersion, kind, metadata }, body);
    this.objects.push(object);
    return object;
  }

  find = (kind, name) => this.objects.find((object) => object.kind === kind && object.metadata.name === name);

  ownedBy = (owner) => this.objects.filter(({ metadata }) => metadata.ownerReferences?.[0].uid === owner.metadata.uid);

  podsOf = (owner) => this.ownedBy(owner).flatMap((child) => (child.kind === 'Pod' ? child : this.podsOf(child)));

  remove(...objects) {
    for (const object of objects) this.remove(...this.ownedBy(object));
    this.objects = this.objects.filter((object) => !objects.includes(object));
  }

  /** A Ready Flux object. */
  flux(kind, path, spec = {}, status = {}) {
    const metadata = { finalizers: ['finalizers.fluxcd.io'] };
    const object = this.add(`${fluxGroupOf(kind)}/v1/${kind}`, path, {
      metadata,
      spec: { interval: '10m', ...spec },
      status: { observedGeneration: 1, ...status },
    });
    return setCondition(object, 'Ready', 'True', 'Succeeded', 'in order', '3m');
  }

  /** A Flux object of a kind that has no status. */
  setting = (kind, path, spec) => this.add(`${fluxGroupOf(kind)}/v1/${kind}`, path, { spec });

  source = (kind, path, spec, revision = HEAD) =>
    this.flux(kind, path, spec, { artifact: { revision, lastUpdateTime: ago('5h') } });

  kustomization(name, spec = {}) {
    const defaults = { path: `./${name}`, prune: true, sourceRef: { kind: 'GitRepository', name: 'fleet' } };
    const object = this.flux(
      'Kustomization',
      `flux-system/${name}`,
      { ...defaults, ...spec },
      { lastAppliedRevision: HEAD },
    );
    this.applies(object, this.add('ConfigMap', `flux-system/${name}-settings`));
    return this.root ? this.applies(this.root, object) : object;
  }

  /** A HelmRelease of the root Kustomization, with its HelmChart and HelmRepository. */
  release(path, spec = {}) {
    const [namespace, name] = path.split('/');
    this.repository ??= this.source('HelmRepository', 'flux-system/charts', { url: 'https://charts.example.org' });
    const chart = {
      chart: name,
      version: '2.0.0',
      sourceRef: { kind: 'HelmRepository', name: 'charts', namespace: 'flux-system' },
    };
    this.source('HelmChart', `flux-system/${namespace}-${name}`, structuredClone(chart), '2.0.0');
    const status = { helmChart: `flux-system/${namespace}-${name}`, lastAttemptedRevision: '2.0.0' };
    return this.applies(this.root, this.flux('HelmRelease', path, { chart: { spec: chart }, ...spec }, status));
  }

  /** Returns the first object. */
  applies(owner, ...objects) {
    const prefix = groupOf(owner.apiVersion);
    for (const { apiVersion, kind, metadata } of objects) {
      metadata.labels = {
        ...metadata.labels,
        [`${prefix}/name`]: owner.metadata.name,
        [`${prefix}/namespace`]: owner.metadata.namespace,
      };
      const entry = { id: `${metadata.namespace ?? ''}_${metadata.name}_${groupOf(apiVersion)}_${kind}`, v: 'v1' };
      patch(owner, { status: { inventory: { entries: [...(owner.status.inventory?.entries ?? []), entry] } } });
    }
    return objects[0];
  }

  child(owner, type, name, body = {}) {
    const ownerReferences = [
      {
        apiVersion: owner.apiVersion,
        kind: owner.kind,
        name: owner.metadata.name,
        uid: owner.metadata.uid,
        controller: true,
      },
    ];
    return patch(this.add(type, `${owner.metadata.namespace}/${name}`, structuredClone(body)), {
      metadata: { ownerReferences },
    });
  }

  pod(owner, name, age = '5h') {
    const { metadata, spec } = owner.spec.template;
    const status = {
      phase: 'Running',
      containerStatuses: [{ name: spec.containers[0].name, ready: true, restartCount: 0, state: { running: {} } }],
    };
    const pod = this.child(owner, 'Pod', name, {
      metadata: { ...metadata, creationTimestamp: ago(age) },
      spec: { nodeName: 'worker', ...spec },
      status,
    });
    return setCondition(pod, 'Ready', 'True', '', '', age);
  }

  /** A healthy workload with one pod. */
  workload(path, { kind = 'Deployment', container = {}, pod = {} } = {}) {
    const name = path.split('/')[1];
    const containers = [
      {
        name: 'main',
        image: `images.example.org/${name}:1.0.0`,
        resources: { limits: { memory: '128Mi' } },
        ...container,
      },
    ];
    const spec = {
      replicas: 1,
      selector: { matchLabels: { app: name } },
      template: { metadata: { labels: { app: name } }, spec: { containers, ...pod } },
    };
    const counters = [
      'replicas',
      'updatedReplicas',
      'readyReplicas',
      'availableReplicas',
      'currentReplicas',
      'fullyLabeledReplicas',
    ];
    const status = { observedGeneration: 1, ...Object.fromEntries(counters.map((counter) => [counter, 1])) };
    const workload = this.add(kind, path, { spec, status });
    this.pod(
      kind === 'Deployment' ? this.child(workload, 'ReplicaSet', `${name}-5d8f`, { spec, status }) : workload,
      `${name}-5d8f-k2x`,
    );
    return setCondition(workload, kind === 'Job' ? 'Complete' : 'Available', 'True');
  }

  controller(
    component,
    { name = component, args = [], tag = component === 'helm-controller' ? 'v1.5.0' : 'v1.8.0', env } = {},
  ) {
    const container = {
      name: 'manager',
      image: `ghcr.io/fluxcd/${component}:${tag}`,
      args: ['--enable-leader-election', ...args],
      env,
    };
    return this.workload(`flux-system/${name}`, { container });
  }

  reinstall(component, options) {
    this.remove(this.controllers[component]);
    this.controllers[component] = this.controller(component, options);
    return this.controllers[component];
  }

  /** Makes a workload's pod unready, with changes to its container's status and its own. Returns the pod. */
  unready(workload, container = {}, status = {}, age = '20m') {
    const [pod] = this.podsOf(workload);
    patch(workload, { status: { readyReplicas: 0, availableReplicas: 0, conditions: [] } });
    setCondition(workload, 'Available', 'False', 'MinimumReplicasUnavailable', '', age);
    Object.assign(pod.status.containerStatuses[0], { ready: false }, container);
    return patch(setCondition(pod, 'Ready', 'False', '', '', age), { status });
  }

  crash(workload, terminated = {}, lastLine = '') {
    const lastState = { terminated: { exitCode: 1, reason: 'Error', finishedAt: ago('1m'), ...terminated } };
    const pod = this.unready(workload, {
      restartCount: 7,
      state: { waiting: { reason: 'CrashLoopBackOff' } },
      lastState,
    });
    if (lastLine) this.print(pod, lastLine);
    return pod;
  }

  stall = (workload, reason, message = '', age = '20m') =>
    this.unready(workload, { state: { waiting: { reason, message } } }, { phase: 'Pending' }, age);

  event(object, reason, message, { type = 'Warning', age = '1m', first = age, count = 1 } = {}) {
    const { apiVersion, kind, metadata } = object;
    const involvedObject = { apiVersion, kind, name: metadata.name, namespace: metadata.namespace, uid: metadata.uid };
    const body = { involvedObject, type, reason, message, count, firstTimestamp: ago(first), lastTimestamp: ago(age) };
    return this.add('Event', `${metadata.namespace ?? 'default'}/${metadata.name}.${this.#serial}`, body);
  }

  print(pod, line, previous = false) {
    this.logs.set(pod, { previous, text: `${this.logs.get(pod)?.text ?? ''}${line}\n` });
  }

  /** An error that a controller logs about a Flux object. */
  logError({ kind, metadata: { name, namespace } }, error, age = '1m') {
    const [pod] = this.podsOf(this.controllers[controllerNameOf(kind)]);
    this.print(
      pod,
      JSON.stringify({
        level: 'error',
        ts: ago(age),
        msg: 'Reconciler error',
        controllerKind: kind,
        name,
        namespace,
        error,
      }),
    );
  }

  /** Passes the redaction gate, as every real snapshot does. */
  snapshot(objects = this.objects) {
    const builder = new SnapshotBuilder({});
    builder.addObjects(JSON.parse(JSON.stringify(objects.filter(({ kind }) => !this.forbidden.includes(kind)))));
    const groups = new Map([
      ...Object.entries(KUBE_GROUPS),
      ...this.objects.map(({ kind, apiVersion }) => [kind, groupOf(apiVersion)]),
    ]);
    const served = [...groups].map(([kind, group]) => ({
      group,
      kind,
      plural: `${kind.toLowerCase()}s`,
      versions: ['v1'],
      namespaced: true,
      shortNames: [],
    }));
    for (const { kind, group } of served)
      builder.addCoverage({ group, kind, state: this.forbidden.includes(kind) ? 'forbidden' : 'complete' });
    for (const [{ metadata, spec }, log] of this.logs) {
      builder.addLog({
        namespace: metadata.namespace,
        pod: metadata.name,
        container: spec.containers[0].name,
        role: 'controller',
        ...log,
      });
    }
    return builder.finish({ at: formatTime(NOW), served, ...this.facts });
  }
}
