import { app, deployment, FLUX_NAMESPACE, namespace } from '../manifests.ts';
import type { Scenario } from '../scenario.ts';

const storefront = (tag: string) => app('storefront', [namespace('shop'), deployment('shop/web', tag)], { wait: true });

export const gitCredentialRejected: Scenario = {
  name: 'git-credential-rejected',
  async arrange({ origin, push, waitForCondition, age }) {
    await push('Add the shop', storefront('1.0.0'), ['storefront']);
    origin.access.password = 'a token that the cluster was never given';
    await origin.commit('Release web 1.1.0', storefront('1.1.0'));
    await waitForCondition('gitrepository', `${FLUX_NAMESPACE}/${FLUX_NAMESPACE}`, 'FetchFailed', /^True/);
    await age();
  },
};
