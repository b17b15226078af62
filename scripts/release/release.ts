import { mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { isBuiltin } from 'node:module';
import { join } from 'node:path';
import { build } from 'esbuild';
import manifest from '../../package.json' with { type: 'json' };
import { bundleOptions } from '../bundle-options.ts';
import { type BundledPackage, bundledPackages, formatNotices, NOTICES_FILE } from '../bundled-packages.ts';
import { compileTemplates } from '../templates.ts';
import { sha256Of, writeArchive } from './archive.ts';
import { BUN, compile } from './bun.ts';
import { type Download, fluxManifest, krewManifest, PROGRAM, sbom } from './manifests.ts';
import { nameOf, type Platform, programName } from './platforms.ts';

async function bundle(outfile: string): Promise<BundledPackage[]> {
  compileTemplates();
  const { metafile } = await build({ ...bundleOptions, entryPoints: ['src/cli/main.ts'], outfile });
  const unbundled = Object.values(metafile.outputs)
    .flatMap(({ imports }) => imports.map(({ path }) => path))
    .filter((path) => !isBuiltin(path));
  if (unbundled.length > 0) {
    throw new Error(`The executable would load ${unbundled.join(', ')} from the folder that it is started in`);
  }
  return [BUN, ...bundledPackages(metafile)];
}

/** Fills `folder` with an executable and an archive per platform, their checksums, an SBOM and both manifests. */
export async function buildRelease(folder: string, platforms: Platform[], downloadUrl: string): Promise<void> {
  const script = join(folder, `${PROGRAM}.mjs`);
  mkdirSync(folder, { recursive: true });
  const packages = await bundle(script);

  const downloads: Download[] = [];
  let checksums = '';
  for (const platform of platforms) {
    const program = programName(PROGRAM, platform);
    const executable = join(folder, nameOf(platform), program);
    await compile(script, platform, executable);

    const extension = platform.os === 'windows' ? 'zip' : 'tar.gz';
    const archive = `${PROGRAM}_${manifest.version}_${platform.os}_${platform.arch}.${extension}`;
    await writeArchive(join(folder, archive), [
      { name: program, contents: readFileSync(executable), mode: 0o755 },
      { name: 'LICENSE', contents: readFileSync('LICENSE'), mode: 0o644 },
      { name: NOTICES_FILE, contents: Buffer.from(formatNotices(packages)), mode: 0o644 },
    ]);
    const sha256 = sha256Of(join(folder, archive));
    downloads.push({ ...platform, url: `${downloadUrl.replace(/\/$/, '')}/${archive}`, sha256 });
    checksums += `${sha256}  ${archive}\n`;
  }
  rmSync(script);

  writeFileSync(join(folder, 'checksums.txt'), checksums);
  writeFileSync(join(folder, 'sbom.cdx.json'), sbom(packages));
  writeFileSync(join(folder, 'krew-manifest.yaml'), krewManifest(downloads));
  writeFileSync(join(folder, 'flux-plugin.yaml'), fluxManifest(downloads));
}
