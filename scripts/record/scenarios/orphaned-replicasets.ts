import { app, deployment, namespace } from '../manifests.ts';
import type { Scenario } from '../scenario.ts';

export const orphanedReplicaSets: Scenario = {
  name: 'orphaned-replicasets',
  garbageCollector: false,
  async arrange({ plane, push, age }) {
    const objects = [namespace('graph'), deployment('graph/viewer'), deployment('graph/indexer')];
    await push('Add the graph services', app('graph', objects, { wait: true }), ['graph']);
    await plane.kubectl(['delete', 'deployment', '-n', 'graph', 'viewer', 'indexer']);
    await plane.flux(['reconcile', 'kustomization', 'graph']);
    await age();
  },
};
