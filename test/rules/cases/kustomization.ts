// Ways for the Kustomization apps to fail.
import { app, quiet } from '../case.ts';
import { fail, patch } from '../changes.ts';

export const failing = (reason, error, spec) => (w) => fail(patch(app(w).apps, { spec: spec ?? {} }), reason, error);
export const applying = (error, spec) => failing('ReconciliationFailed', error, spec);
export const recovered = (code, error) =>
  quiet(code, 'the Kustomization has recovered', (w) =>
    w.event(app(w).apps, 'ReconciliationFailed', error, { age: '30m' }),
  );
