import { basename, dirname, join, resolve } from 'node:path';

/** The path that started this process. In a standalone executable, `argv[1]` is a file inside it. */
export const calledPath = (): string => (process.versions.bun ? process.argv0 : (process.argv[1] ?? ''));

/** The command as the user typed it. kubectl and Flux find their plugins by name and by folder. */
export function calledName(path: string, env: NodeJS.ProcessEnv): string {
  if (!/^flux-snapshot(\.exe)?$/.test(basename(path))) return 'kubectl flux-snapshot';
  const folder = dirname(path);
  const isFluxPlugin = env.FLUXCD_PLUGINS
    ? folder === resolve(env.FLUXCD_PLUGINS)
    : folder.endsWith(join('.fluxcd', 'plugins'));
  return isFluxPlugin ? 'flux snapshot' : 'flux-snapshot';
}
