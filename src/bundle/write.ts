import { createHash } from 'node:crypto';
import { buffer } from 'node:stream/consumers';
import { pipeline } from 'node:stream/promises';
import { createGzip } from 'node:zlib';
import { pack } from 'tar-stream';
import type { KubeObject } from '../kube/object.ts';
import { groupOf } from '../kube/ref.ts';
import { bundleName, INDEX, logPath, MANIFEST, objectsPath } from './layout.ts';
import { type FileEntry, FORMAT, FORMAT_VERSION, type Manifest } from './manifest.ts';
import type { Snapshot } from './snapshot.ts';

type File = Omit<FileEntry, 'sha256'> & { chunks: Buffer[] };

const ITEMS_PER_CHUNK = 500;

/** One item a line, so that `grep` finds whole objects and a cut file keeps those before the cut. */
function listChunks(opening: string, items: readonly unknown[]): Buffer[] {
  const chunks = [Buffer.from(`{${opening}"items":[`)];
  for (let start = 0; start < items.length; start += ITEMS_PER_CHUNK) {
    const lines = items.slice(start, start + ITEMS_PER_CHUNK).map((item) => JSON.stringify(item));
    chunks.push(Buffer.from(`${start ? ',' : ''}\n${lines.join(',\n')}`));
  }
  return [...chunks, Buffer.from('\n]}\n')];
}

function objectFiles({ files }: Snapshot): File[] {
  const kinds = new Map<string, { group: string; kind: string; objects: KubeObject[] }>();
  for (const object of files.flatMap(({ objects }) => objects)) {
    const key = `${groupOf(object.apiVersion)}/${object.kind}`;
    const entry = kinds.get(key) ?? { group: groupOf(object.apiVersion), kind: object.kind, objects: [] };
    kinds.set(key, entry);
    entry.objects.push(object);
  }
  return [...kinds.values()].map(({ group, kind, objects }) => ({
    path: objectsPath(group, kind),
    objects: { group, kind, count: objects.length },
    chunks: listChunks('"apiVersion":"v1","kind":"List",', objects),
  }));
}

/** What a diagnosis needs most comes first, in case a download is cut. */
function rankOf({ objects }: File): number {
  if (objects?.group.includes('fluxcd')) return 0;
  return objects?.kind === 'Event' ? 2 : 1;
}

/** Masked names can make two paths the same. */
function withUniquePaths(files: File[]): File[] {
  const uses = new Map<string, number>();
  return files.map((file) => {
    const earlier = uses.get(file.path.toLowerCase()) ?? 0;
    uses.set(file.path.toLowerCase(), earlier + 1);
    return earlier ? { ...file, path: file.path.replace(/\.\w+$/, `~${earlier + 1}$&`) } : file;
  });
}

function filesOf(snapshot: Snapshot): File[] {
  const { files: _files, index, logs, origin, at, coverage, served, ...facts } = snapshot;
  const contents = withUniquePaths([
    { path: INDEX, chunks: listChunks('', index) },
    ...objectFiles(snapshot).sort((a, b) => rankOf(a) - rankOf(b)),
    ...logs.map(({ source: _source, text, ...log }) => ({ path: logPath(log), log, chunks: [Buffer.from(text)] })),
  ]);
  const files = contents.map(({ chunks, ...entry }) => ({
    ...entry,
    sha256: chunks.reduce((hash, chunk) => hash.update(chunk), createHash('sha256')).digest('hex'),
  }));
  const manifest: Manifest = {
    format: FORMAT,
    formatVersion: FORMAT_VERSION,
    at,
    origin,
    ...facts,
    files,
    coverage,
    served,
  };
  return [{ path: MANIFEST, chunks: [Buffer.from(`${JSON.stringify(manifest, null, 2)}\n`)] }, ...contents];
}

/** The bytes of the `.tar.gz`. The manifest comes first, so that a cut copy still says what it should hold. */
export async function packBundle(snapshot: Snapshot): Promise<Buffer> {
  const folder = bundleName(snapshot);
  const mtime = new Date(snapshot.at);
  const archive = pack();
  const gzip = createGzip({ level: 2, chunkSize: 1 << 20 });
  const packed = Promise.all([buffer(gzip), pipeline(archive, gzip)]);
  for (const { path, chunks } of filesOf(snapshot)) {
    const size = chunks.reduce((sum, chunk) => sum + chunk.length, 0);
    await new Promise<void>((resolve, reject) => {
      const header = { name: `${folder}/${path}`, size, mode: 0o600, mtime };
      const entry = archive.entry(header, (error) => (error ? reject(error) : resolve()));
      for (const chunk of chunks.splice(0)) entry.write(chunk);
      entry.end(undefined);
    });
  }
  archive.finalize();
  return (await packed)[0];
}
