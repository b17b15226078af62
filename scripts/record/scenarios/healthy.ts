import { app, chartOf, dependsOn, deployment, helmRelease, namespace } from '../manifests.ts';
import type { Scenario } from '../scenario.ts';

export const healthy: Scenario = {
  name: 'healthy',
  async arrange({ origin, push }) {
    await origin.publishChart('gateway', '1.0.0', chartOf('gateway', '1.0.0'));
    const files = {
      ...app('infrastructure', [namespace('edge'), helmRelease('edge/gateway', '1.0.0')], { wait: true }),
      ...app('apps', [namespace('shop'), deployment('shop/api')], { wait: true, ...dependsOn('infrastructure') }),
      ...app('storefront', [deployment('shop/web')], { wait: true, ...dependsOn('apps') }),
    };
    await push('Add the shop', files, ['infrastructure', 'apps', 'storefront']);
  },
};
