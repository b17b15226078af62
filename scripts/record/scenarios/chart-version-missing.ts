import { app, chartOf, FLUX_NAMESPACE, helmRelease, namespace } from '../manifests.ts';
import type { Scenario } from '../scenario.ts';

const edge = (version: string) =>
  app('edge', [namespace('edge'), helmRelease('edge/gateway', version)], { wait: true });

export const chartVersionMissing: Scenario = {
  name: 'chart-version-missing',
  async arrange({ origin, push, waitForCondition, age }) {
    await origin.publishChart('gateway', '1.0.0', chartOf('gateway', '1.0.0'));
    await push('Add the gateway', edge('1.0.0'), ['edge']);
    await push('Upgrade the gateway', edge('1.10.0'));
    await waitForCondition('helmchart', `${FLUX_NAMESPACE}/edge-gateway`, 'Ready', /^False InvalidChartReference/);
    await age();
  },
};
