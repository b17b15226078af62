import { stringify } from 'yaml';
import manifest from '../../package.json' with { type: 'json' };
import type { BundledPackage } from '../bundled-packages.ts';
import { type Platform, programName } from './platforms.ts';

export interface Download extends Platform {
  url: string;
  sha256: string;
}

export const PROGRAM = 'flux-snapshot';

const SUMMARY = 'Find the object that holds up a Flux deploy';
const DESCRIPTION = `Takes a read-only, redacted snapshot of Flux's objects, their workloads, events and
controller logs. Then, with no cluster access, names the object at fault, shows the
evidence and gives safe next steps, as text, HTML, Markdown or JSON.
`;

export const krewManifest = (downloads: Download[]): string =>
  stringify(
    {
      apiVersion: 'krew.googlecontainertools.github.com/v1alpha2',
      kind: 'Plugin',
      metadata: { name: PROGRAM },
      spec: {
        version: `v${manifest.version}`,
        shortDescription: SUMMARY,
        description: DESCRIPTION,
        platforms: downloads.map((download) => ({
          selector: { matchLabels: { os: download.os, arch: download.arch } },
          uri: download.url,
          sha256: download.sha256,
          bin: programName(PROGRAM, download),
        })),
      },
    },
    { lineWidth: 0 },
  );

export function fluxManifest(downloads: Download[]): string {
  const platforms = downloads.map(({ os, arch, url, sha256 }) => ({ os, arch, url, checksum: `sha256:${sha256}` }));
  return stringify({
    apiVersion: 'cli.fluxcd.io/v1beta1',
    kind: 'Plugin',
    name: 'snapshot',
    description: SUMMARY,
    bin: PROGRAM,
    versions: [{ version: manifest.version, platforms }],
  });
}

/** A CycloneDX list of what the executables contain. A scanner cannot see inside them. */
export function sbom(packages: BundledPackage[]): string {
  const component = ({ name, version, license }: Omit<BundledPackage, 'notice'>, type: string) => ({
    type,
    name,
    version,
    purl: `pkg:npm/${name.replace('@', '%40')}@${version}`,
    licenses: [{ expression: license }],
  });
  const document = {
    bomFormat: 'CycloneDX',
    specVersion: '1.5',
    serialNumber: `urn:uuid:${crypto.randomUUID()}`,
    version: 1,
    metadata: { component: component(manifest, 'application') },
    components: packages.map((bundled) => component(bundled, 'library')),
  };
  return `${JSON.stringify(document, null, 2)}\n`;
}
