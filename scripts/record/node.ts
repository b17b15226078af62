// Stands in for the scheduler and the kubelet. Flux's pods become real processes; any other pod only gets a status.
import { setTimeout as sleep } from 'node:timers/promises';
import { componentOf } from '../../src/flux/controllers.ts';
import type { Container, Pod } from '../../src/kube/workloads.ts';
import type { ControlPlane } from '../control-plane/control-plane.ts';
import { NODE_NAME } from '../control-plane/kubelet.ts';
import type { Daemon } from '../control-plane/process.ts';
import { type Behaviour, isCrashing, podStatus, warningOf } from './behaviours.ts';
import type { ControllerRunner } from './controllers.ts';

interface Running {
  behaviour: Behaviour;
  started: number;
  process?: Daemon;
  writtenStatus?: string;
}

export function startNode({ api, logs }: ControlPlane, runController: ControllerRunner) {
  /** By image. Any other image runs and is ready. */
  const behaviours = new Map<string, Behaviour>();
  const running = new Map<string | undefined, Running>();

  async function warn({ apiVersion, metadata: { name, namespace, uid } }: Pod, warning: object): Promise<void> {
    const now = new Date().toISOString();
    await api('POST', `/api/v1/namespaces/${namespace}/events`, {
      metadata: { generateName: `${name}.` },
      involvedObject: { apiVersion, kind: 'Pod', name, namespace, uid },
      source: { component: 'kubelet' },
      type: 'Warning',
      count: 1,
      firstTimestamp: now,
      lastTimestamp: now,
      ...warning,
    });
  }

  async function start(pod: Pod, path: string, container: Container): Promise<Running> {
    const { name, namespace } = pod.metadata;
    await api('POST', `${path}/binding`, { metadata: { name }, target: { name: NODE_NAME } });
    const behaviour = behaviours.get(container.image ?? '') ?? { fate: 'runs' };
    const component = componentOf(pod);
    const process = component ? await runController(component, pod) : undefined;

    const logName = `${namespace}/${name}/${container.name}`;
    logs.set(logName, process?.log ?? behaviour.log ?? '');
    if (isCrashing(behaviour)) logs.set(`${logName}.previous`, behaviour.log ?? '');
    const warning = warningOf(behaviour, name, container);
    if (warning) await warn(pod, warning);
    return { behaviour, started: Date.now(), process };
  }

  async function sync(pod: Pod): Promise<void> {
    const { name, namespace, uid, deletionTimestamp } = pod.metadata;
    const path = `/api/v1/namespaces/${namespace}/pods/${name}`;
    const container = pod.spec?.containers?.[0];
    if (deletionTimestamp || !container) {
      await running.get(uid)?.process?.stop();
      await api('DELETE', `${path}?gracePeriodSeconds=0`);
      return;
    }
    const state = running.get(uid) ?? (await start(pod, path, container));
    running.set(uid, state);
    if (state.process?.running() === false) throw new Error(`The process of pod ${name} has ended`);

    const status = podStatus(state.behaviour, state.started, name, container);
    if (JSON.stringify(status) === state.writtenStatus) return;
    const reply = await api('PATCH', `${path}/status?fieldManager=kubelet`, { status });
    if (reply.status === 200) state.writtenStatus = JSON.stringify(status);
  }

  let stopping = false;
  async function keepSyncing(): Promise<void> {
    try {
      for (; !stopping; await sleep(1000)) {
        const { body } = await api<{ items?: Pod[] }>('GET', '/api/v1/pods');
        for (const pod of body.items ?? []) await sync({ ...pod, apiVersion: 'v1', kind: 'Pod' });
      }
    } finally {
      await Promise.all([...running.values()].map(({ process }) => process?.stop()));
    }
  }
  const stopped = keepSyncing();

  return {
    behaviours,
    /** Rejects when a controller dies. */
    stopped,
    stop(): Promise<unknown> {
      stopping = true;
      return Promise.allSettled([stopped]);
    },
  };
}
