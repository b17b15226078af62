import { suite } from 'uvu';
import { findBinaries } from '../../scripts/control-plane/binaries.ts';
import { type ControlPlane, startControlPlane } from '../../scripts/control-plane/control-plane.ts';

export { NODE_NAME } from '../../scripts/control-plane/kubelet.ts';
export { until } from '../../scripts/control-plane/process.ts';

/** A uvu suite whose tests share one control plane, given to each as `{ plane }`. Skipped where none can be had. */
export function suiteWithControlPlane(name: string, stage?: (plane: ControlPlane) => Promise<unknown>) {
  const test = suite<{ plane: ControlPlane }>(name);
  const binaries = findBinaries();
  if ('unavailable' in binaries) {
    const skip = (title: string) => {
      console.log(`Skipping "${name}: ${title}": ${binaries.unavailable}`);
      test.skip(title);
    };
    const ignore = () => {};
    const hook = () => Object.assign(() => {}, { each: ignore });
    return Object.assign(skip, { skip, only: skip, before: hook(), after: hook(), run: test.run }) as typeof test;
  }
  test.before(async (context) => {
    try {
      context.plane = await startControlPlane();
      await stage?.(context.plane);
    } catch (error) {
      // uvu would swallow it.
      console.error(error);
      throw error;
    }
  });
  test.after(({ plane }) => plane?.stop());
  return test;
}
