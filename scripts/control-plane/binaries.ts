import { spawnSync } from 'node:child_process';
import { existsSync, mkdirSync, mkdtempSync, renameSync, rmSync } from 'node:fs';
import { homedir } from 'node:os';
import { delimiter, dirname, join } from 'node:path';

const PROGRAMS = ['etcd', 'kube-apiserver', 'kube-controller-manager', 'kubectl', 'flux'] as const;
const PACKAGES = ['etcd', 'kubernetes-server=1.34.3', 'kubernetes-client=1.34.3', 'flux=2.8.8'];
const PREFIX = join(process.env.XDG_CACHE_HOME || join(homedir(), '.cache'), 'flux-snapshot', 'control-plane');

export type Binaries = Record<(typeof PROGRAMS)[number], string>;

function findProgram(name: string): string | undefined {
  const folders = [process.env.KUBEBUILDER_ASSETS, ...(process.env.PATH ?? '').split(delimiter), join(PREFIX, 'bin')];
  return folders.flatMap((folder) => (folder ? [join(folder, name)] : [])).find((path) => existsSync(path));
}

/** Installs beside the cache and renames, so that test files that start together never see half an installation. */
function install(): string | undefined {
  mkdirSync(dirname(PREFIX), { recursive: true });
  const draft = mkdtempSync(`${PREFIX}-`);
  const prefix = join(draft, 'prefix');
  try {
    const args = ['create', '-y', '-q', '-p', prefix, '--override-channels', '-c', 'conda-forge', ...PACKAGES];
    const { status, stderr } = spawnSync('micromamba', args, { encoding: 'utf8' });
    if (existsSync(PREFIX)) return undefined;
    if (status !== 0) return `micromamba failed: ${stderr?.trim().split('\n').at(-1)}`;
    renameSync(prefix, PREFIX);
    return undefined;
  } catch (error) {
    return existsSync(PREFIX) ? undefined : String(error);
  } finally {
    rmSync(draft, { recursive: true, force: true });
  }
}

/** The control plane's programs, installed if need be; or why they cannot be had. */
export function findBinaries(): Binaries | { unavailable: string } {
  if (!findProgram('openssl')) return { unavailable: 'openssl is not on PATH' };
  const missing = () => PROGRAMS.filter((name) => !findProgram(name));
  if (missing().length > 0) {
    const obstacle = findProgram('micromamba') ? install() : 'there is no micromamba to install from conda-forge';
    if (missing().length > 0) {
      const remedy = obstacle ?? `${PREFIX} is incomplete: delete it`;
      return { unavailable: `${missing().join(', ')} not found in KUBEBUILDER_ASSETS or PATH, and ${remedy}` };
    }
  }
  return Object.fromEntries(PROGRAMS.map((name) => [name, findProgram(name)])) as Binaries;
}
