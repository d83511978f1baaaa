import { Slice } from '../../protocol/slice.ts';
import { CHECKSUM_BYTES, Crc64 } from '../../rdb/crc64.ts';

const MAGIC = /^(REDIS\d{4}|VALKEY\d{3})/;
const MAGIC_BYTES = 9;
const END_OPCODE = 0xff;
const TRAILER_BYTES = 1 + CHECKSUM_BYTES;

/**
 * Passes a dump through, and throws at its end unless it is whole. Nothing is decoded, so this holds for any RDB
 * version and any module's data.
 */
export async function* verified(dump: AsyncIterable<Buffer>): AsyncGenerator<Buffer> {
  const crc = new Crc64();
  const addToCrc = (bytes: Buffer): void => {
    const { block, start, end } = Slice.of(bytes);
    crc.update(block, start, end);
  };
  let magic = '';
  let trailer = Buffer.alloc(0);
  for await (const piece of dump) {
    magic += piece.toString('latin1', 0, MAGIC_BYTES - magic.length);
    const bytes = Buffer.concat([trailer, piece]);
    trailer = bytes.subarray(-TRAILER_BYTES);
    addToCrc(bytes.subarray(0, bytes.length - trailer.length));
    yield piece;
  }
  if (!MAGIC.test(magic) || trailer[0] !== END_OPCODE) throw new Error('What the server sent is not a whole RDB file');
  addToCrc(trailer.subarray(0, 1));
  // A server with `rdbchecksum no` writes zero.
  if (![0n, crc.value].includes(trailer.readBigUInt64LE(1)))
    throw new Error('The dump was damaged on its way: its checksum is wrong');
}
