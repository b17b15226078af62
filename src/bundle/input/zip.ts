import { Unzip, UnzipInflate, unzipSync } from 'fflate';
import { UserError } from '../../kube/user-error.ts';
import type { Entry, Unpacked } from './archives.ts';
import { type Budget, checkLimit } from './limits.ts';

const ZIP_STEP = 16_384;

const asBuffer = (bytes: Uint8Array): Buffer => Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);

/** Reads from the front, for a zip that has lost the directory at its end. `open` returns where a file's bytes go. */
function streamZip(data: Buffer, open: (name: string) => (chunk: Uint8Array) => void): void {
  const reader = new Unzip((file) => {
    const take = open(file.name);
    file.ondata = (error, chunk) => {
      if (error) throw error;
      take(chunk);
    };
    file.start();
  });
  reader.register(UnzipInflate);
  try {
    for (let at = 0; at < data.length; at += ZIP_STEP) reader.push(data.subarray(at, at + ZIP_STEP));
  } catch (error) {
    if (error instanceof UserError) throw error;
  }
}

function salvageZip({ path, data }: Entry, budget: Budget): Unpacked {
  streamZip(data, () => {
    budget.spend(path, 'entries', 1);
    return ({ length }) => budget.spend(path, 'unpackedBytes', length);
  });
  const files = new Map<string, Uint8Array[]>();
  streamZip(data, (name) => {
    const chunks: Uint8Array[] = [];
    files.set(name, chunks);
    return (chunk) => chunks.push(chunk);
  });
  return { entries: [...files].map(([name, chunks]) => ({ path: name, data: Buffer.concat(chunks) })), cut: true };
}

export function unzip(archive: Entry, budget: Budget): Unpacked {
  const { path, data } = archive;
  if (data.length > 8 && data.readUInt16LE(6) & 1)
    throw new UserError(`${path} is encrypted. Unzip it, and name the folder.`);
  try {
    unzipSync(data, {
      filter: ({ originalSize, size }) => {
        budget.spend(path, 'entries', 1);
        budget.spend(path, 'unpackedBytes', Math.max(originalSize, size));
        checkLimit(path, 'fileBytes', originalSize);
        return false;
      },
    });
    const entries = Object.entries(unzipSync(data)).map(([name, bytes]) => ({ path: name, data: asBuffer(bytes) }));
    return { entries, cut: false };
  } catch (error) {
    if (error instanceof UserError) throw error;
    return salvageZip(archive, budget);
  }
}
