import { promisify } from 'node:util';
import { constants, crc32, deflateRaw, deflateRawSync } from 'node:zlib';

interface Block {
  data: Buffer;
  deflated: Promise<Buffer>;
}

/** Deflate, with no name, no time and no operating system. */
const HEADER = Buffer.from([0x1f, 0x8b, 8, 0, 0, 0, 0, 0, 0, 255]);
const BLOCK_SIZE = 2 * 2 ** 20;
const { Z_SYNC_FLUSH } = constants;

/** A block ends on a whole byte and refers to no other, so blocks can be joined in any order. */
function startBlock(data: Buffer): Block {
  // With room for the usual output, the other thread needs no turn of ours before it is done.
  const options = { level: 2, flush: Z_SYNC_FLUSH, finishFlush: Z_SYNC_FLUSH, chunkSize: BLOCK_SIZE / 4 };
  return { data, deflated: promisify(deflateRaw)(data, options) };
}

/** Compresses on other threads while more is being written. Unlike zlib's stream, it takes its beginning last. */
export class BackgroundGzip {
  readonly #blocks: Block[] = [];
  #waiting: Uint8Array[] = [];
  #waitingBytes = 0;

  write(data: Uint8Array): void {
    this.#waiting.push(data);
    this.#waitingBytes += data.length;
    if (this.#waitingBytes >= BLOCK_SIZE) this.#flush();
  }

  /** One gzip member, since some tools stop after the first. */
  async finish(beginning: Buffer): Promise<Buffer> {
    this.#flush();
    const blocks = [startBlock(beginning), ...this.#blocks];
    const checksum = blocks.reduce((crc, { data }) => crc32(data, crc), 0);
    const size = blocks.reduce((sum, { data }) => sum + data.length, 0);
    const trailer = Buffer.alloc(8);
    trailer.writeUInt32LE(checksum);
    trailer.writeUInt32LE(size % 2 ** 32, 4);
    const deflated = await Promise.all(blocks.map((block) => block.deflated));
    const lastBlock = deflateRawSync(Buffer.alloc(0));
    return Buffer.concat([HEADER, ...deflated, lastBlock, trailer]);
  }

  #flush(): void {
    if (this.#waitingBytes > 0) this.#blocks.push(startBlock(Buffer.concat(this.#waiting)));
    this.#waiting = [];
    this.#waitingBytes = 0;
  }
}
