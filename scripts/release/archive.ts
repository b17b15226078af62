import { createHash } from 'node:crypto';
import { readFileSync, writeFileSync } from 'node:fs';
import { buffer } from 'node:stream/consumers';
import { gzipSync } from 'node:zlib';
import { zipSync } from 'fflate';
import { pack } from 'tar-stream';

export interface Member {
  name: string;
  contents: Buffer;
  mode: number;
}

// A fixed time keeps a checksum from changing when the contents have not.
const mtime = new Date(2000, 0, 1);

async function tarGz(members: Member[]): Promise<Uint8Array> {
  const tar = pack();
  for (const { name, contents, mode } of members) tar.entry({ name, mode, mtime }, contents);
  tar.finalize();
  return gzipSync(await buffer(tar as AsyncIterable<Buffer>));
}

const zip = (members: Member[]): Uint8Array =>
  zipSync(Object.fromEntries(members.map(({ name, contents }) => [name, contents])), { mtime });

export async function writeArchive(path: string, members: Member[]): Promise<void> {
  writeFileSync(path, path.endsWith('.zip') ? zip(members) : await tarGz(members));
}

export const sha256Of = (path: string): string => createHash('sha256').update(readFileSync(path)).digest('hex');
