import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Pod } from '../../src/kube/workloads.ts';
import type { ControlPlane } from '../control-plane/control-plane.ts';
import { kubeconfigFor } from '../control-plane/credentials.ts';
import { type Daemon, freePort, startDaemon, toArguments } from '../control-plane/process.ts';

export const CONTROLLERS = ['source-controller', 'kustomize-controller', 'helm-controller'];

export type ControllerRunner = (component: string, pod: Pod) => Promise<Daemon & { log(): string }>;

/** Runs a controller's pod as a plain process: with the pod's arguments and account, but every port on loopback. */
export async function controllerRunner(plane: ControlPlane, executables: string): Promise<ControllerRunner> {
  const storageAddress = `127.0.0.1:${await freePort()}`;

  return async (component, { metadata, spec }) => {
    const namespace = metadata.namespace ?? '';
    const home = join(plane.dir, metadata.name);
    mkdirSync(join(home, 'data'), { recursive: true });

    const token = await plane.kubectl(['create', 'token', component, '-n', namespace, '--duration=24h']);
    const tokens = { ...plane.credentials.tokens, tenant: token.trim() };
    const kubeconfig = kubeconfigFor(plane.server, { ...plane.credentials, tokens }, 'tenant');
    writeFileSync(join(home, 'kubeconfig'), JSON.stringify(kubeconfig));

    const args = (spec?.containers?.[0]?.args ?? []).map((arg) => arg.replace('$(RUNTIME_NAMESPACE)', namespace));
    const onLoopback = toArguments({
      'metrics-addr': '127.0.0.1:0',
      'health-addr': '127.0.0.1:0',
      'events-addr': '',
      ...(component === 'source-controller' && { 'storage-addr': storageAddress, 'storage-path': join(home, 'data') }),
    });
    const logFile = join(home, 'log');
    const daemon = startDaemon(join(executables, component), [...args, ...onLoopback], logFile, {
      HOME: home,
      KUBECONFIG: join(home, 'kubeconfig'),
      RUNTIME_NAMESPACE: namespace,
      SOURCE_CONTROLLER_LOCALHOST: storageAddress,
    });
    return { ...daemon, log: () => readFileSync(logFile, 'utf8') };
  };
}
