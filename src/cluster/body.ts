import { constants, gunzipSync } from 'node:zlib';

export const LARGEST_BODY = 256 * 2 ** 20;
export const TOO_LARGE = { message: 'the answer is larger than 256 MiB', code: 'TOO_LARGE' };

/** An answer as it arrives. It is unpacked once, at the end: a stream would wait for our busy thread at every piece. */
export class Body {
  size = 0;
  isCompressed = false;
  readonly #chunks: Buffer[] = [];

  add(chunk: Buffer): void {
    this.size += chunk.length;
    this.#chunks.push(chunk);
  }

  /** Throws if it cannot be unpacked, or is then too large. */
  whole(): Buffer {
    const data = this.#unpacked(constants.Z_FINISH);
    this.#chunks.length = 0;
    return data;
  }

  /** What can be read of an answer that broke off. */
  part(): Buffer {
    try {
      return this.#unpacked(constants.Z_SYNC_FLUSH);
    } catch {
      return Buffer.alloc(0);
    }
  }

  #unpacked(finishFlush: number): Buffer {
    const data = Buffer.concat(this.#chunks);
    if (!this.isCompressed || data.length === 0) return data;
    // The last four bytes give the unpacked size. If they are wrong, unpacking only takes more copying.
    const chunkSize = Math.min(data.length < 4 ? 0 : data.readUInt32LE(data.length - 4), 2 ** 24) + 2 ** 14;
    try {
      return gunzipSync(data, { finishFlush, maxOutputLength: LARGEST_BODY, chunkSize });
    } catch (error) {
      throw (error as NodeJS.ErrnoException).code === 'ERR_BUFFER_TOO_LARGE' ? TOO_LARGE : error;
    }
  }
}
