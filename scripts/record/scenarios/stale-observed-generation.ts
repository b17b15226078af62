import { app, crd, deployment, FLUX_NAMESPACE, namespace, object } from '../manifests.ts';
import type { Scenario } from '../scenario.ts';

const billing = (ciphertext: string) => {
  const spec = { encryptedData: { password: ciphertext } };
  const sealed = object('bitnami.com/v1alpha1', 'SealedSecret', 'billing/database', { spec });
  return app('billing', [namespace('billing'), sealed, deployment('billing/api')], { wait: true, interval: '1h' });
};

export const staleObservedGeneration: Scenario = {
  name: 'stale-observed-generation',
  async arrange({ plane, push, waitForCondition, age }) {
    const operator = deployment('sealed-secrets/sealed-secrets-controller', '0.24.2');
    const operators = [namespace('sealed-secrets'), crd('SealedSecret', 'bitnami.com', 'v1alpha1'), operator];
    await push('Add Sealed Secrets', app('operators', operators, { wait: true }), ['operators']);
    await push('Add billing', billing('AgBy3i4OJSWK'), ['billing']);

    // That release of the operator writes the status once, and not again while Synced stays True.
    const path = '/apis/bitnami.com/v1alpha1/namespaces/billing/sealedsecrets/database';
    await plane.api('PATCH', `${path}/status?fieldManager=controller`, {
      status: { observedGeneration: 1, conditions: [{ type: 'Synced', status: 'True' }] },
    });

    const revision = await push('Rotate the database password', billing('AgCtr8pVJ4Xe'));
    const waiting = new RegExp(`Running health checks for revision ${revision}`);
    await waitForCondition('kustomization', `${FLUX_NAMESPACE}/billing`, 'Reconciling', waiting);
    await age();
  },
};
