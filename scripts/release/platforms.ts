export interface Platform {
  /** As krew and Flux name them. */
  os: 'linux' | 'darwin' | 'windows';
  arch: 'amd64' | 'arm64';
}

export const PLATFORMS: Platform[] = [
  { os: 'linux', arch: 'amd64' },
  { os: 'linux', arch: 'arm64' },
  { os: 'darwin', arch: 'amd64' },
  { os: 'darwin', arch: 'arm64' },
  { os: 'windows', arch: 'amd64' },
];

export const nameOf = ({ os, arch }: Platform): string => `${os}-${arch}`;

export const programName = (name: string, { os }: Platform): string => (os === 'windows' ? `${name}.exe` : name);

export function hostPlatform(): Platform {
  const name = `${process.platform}-${process.arch}`.replace('win32', 'windows').replace('x64', 'amd64');
  const host = PLATFORMS.find((platform) => nameOf(platform) === name);
  if (!host) throw new Error(`A release cannot be built on ${name}`);
  return host;
}
