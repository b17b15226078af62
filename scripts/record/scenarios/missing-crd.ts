import { app, deployment, namespace, object } from '../manifests.ts';
import type { Scenario } from '../scenario.ts';

export const missingCrd: Scenario = {
  name: 'missing-crd',
  async arrange({ push, waitForKustomization }) {
    const certificate = object('cert-manager.io/v1', 'Certificate', 'shop/web', { spec: { secretName: 'web-tls' } });
    await push('Add the shop', app('storefront', [namespace('shop'), deployment('shop/web'), certificate]));
    await waitForKustomization('storefront', /^False .*no matches for kind "Certificate"/);
  },
};
