import { app, deployment, namespace } from '../manifests.ts';
import type { Scenario } from '../scenario.ts';

/** Shaped like no known token, so that only its place in the error gives it away. */
export const PLANTED_SECRET = 'plum-Otter-4417-canary';

// A colon where kustomize wants an equals sign.
const BROKEN_KUSTOMIZATION = {
  apiVersion: 'kustomize.config.k8s.io/v1beta1',
  kind: 'Kustomization',
  resources: ['objects.yaml'],
  secretGenerator: [{ name: 'database', namespace: 'billing', literals: [`DB_LOGIN:${PLANTED_SECRET}`] }],
};

export const buildErrorEchoesSecret: Scenario = {
  name: 'build-error-echoes-secret',
  async arrange({ push, waitForKustomization }) {
    await push('Add billing', app('billing', [namespace('billing'), deployment('billing/api')]), ['billing']);
    await push('Generate the database Secret', { 'billing/kustomization.yaml': [BROKEN_KUSTOMIZATION] });
    await waitForKustomization('billing', new RegExp(`^False BuildFailed: .*${PLANTED_SECRET}`, 's'));
  },
};
