import { app, dependsOn, deployment, namespace } from '../manifests.ts';
import type { Scenario } from '../scenario.ts';

export const dependencyCycle: Scenario = {
  name: 'dependency-cycle',
  async arrange({ push, waitForKustomization, age }) {
    await push('Add certificates, ingress and the shop', {
      ...app('certificates', [namespace('certificates')], dependsOn('ingress')),
      ...app('ingress', [namespace('ingress')], dependsOn('certificates')),
      ...app('storefront', [namespace('shop'), deployment('shop/web')], dependsOn('ingress')),
    });
    for (const name of ['certificates', 'ingress', 'storefront'])
      await waitForKustomization(name, /DependencyNotReady/);
    await age();
  },
};
