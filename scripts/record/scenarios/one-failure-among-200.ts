import { app, deployment, imageOf, namespace, object } from '../manifests.ts';
import type { Scenario } from '../scenario.ts';

const NAMES = ['transcoder', ...Array.from({ length: 49 }, (_, index) => `channel-${index + 1}`)];

const objectsOf = (name: string) => [
  deployment(`media/${name}`, '1.0.0', { progressDeadlineSeconds: 150 }),
  object('v1', 'Service', `media/${name}`, { spec: { selector: { app: name }, ports: [{ port: 80 }] } }),
  object('v1', 'ServiceAccount', `media/${name}`),
  object('v1', 'ConfigMap', `media/${name}`, { data: { bitrate: '4M' } }),
];

export const oneFailureAmong200: Scenario = {
  name: 'one-failure-among-200',
  async arrange({ node, push, waitForKustomization }) {
    node.behaviours.set(imageOf('transcoder', '1.0.0'), { fate: 'runs-out-of-memory', log: 'loading codec tables' });
    await push(
      'Add the media services',
      app('media', [namespace('media'), ...NAMES.flatMap(objectsOf)], { wait: true }),
    );
    await waitForKustomization('media', /^False HealthCheckFailed: .*failed early/);
  },
};
