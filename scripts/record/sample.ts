import { readFileSync, writeFileSync } from 'node:fs';
import { homedir, hostname } from 'node:os';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import type { Stage } from './stage.ts';

export const SAMPLE_LIMIT_BYTES = 200_000;

/** Collects with the product, and saves the bundle in samples/ unless it is unfit to publish. */
export async function recordSample(stage: Stage, name: string): Promise<string> {
  const draft = join(stage.plane.dir, `${name}.tar.gz`);
  await stage.shell(`kubectl flux-snapshot collect -o ${draft}`);
  const bundle = readFileSync(draft);
  if (bundle.length >= SAMPLE_LIMIT_BYTES) throw new Error(`The bundle has ${bundle.length} bytes`);

  const text = gunzipSync(bundle).toString();
  const path = [stage.plane.dir, homedir(), process.cwd()].find((folder) => text.includes(`${folder}/`));
  if (path) throw new Error(`The bundle holds the path ${path}`);
  if (text.split(/[^\w.-]+/).includes(hostname())) throw new Error("The bundle holds this machine's name");

  const sample = join('samples', `${name}.tar.gz`);
  writeFileSync(sample, bundle);
  return sample;
}
