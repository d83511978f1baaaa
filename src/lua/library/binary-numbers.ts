// Numbers as the bytes of a Lua string, most significant first.
import { decodeLatin1, viewOf, zeroBytes } from '../../protocol/bytes.ts';

const scratch = zeroBytes(8);
const view = viewOf(scratch);

/** The low `size` bytes of 64 bits. */
export function packInteger(bits: bigint, size: number): string {
  view.setBigUint64(0, bits);
  return decodeLatin1(scratch, 8 - size);
}

export function packFloat(value: number, size: number): string {
  if (size === 4) view.setFloat32(0, value);
  else view.setFloat64(0, value);
  return decodeLatin1(scratch, 0, size);
}

/** Reads up to 8 bytes, to the nearest double. */
export function unpackInteger(bytes: string, at: number, size: number, signed: boolean): number {
  let high = size > 0 && signed && bytes.charCodeAt(at) >= 0x80 ? -1 : 0;
  let low = 0;
  const lowSize = Math.min(size, 4);
  for (let i = 0; i < size - lowSize; i++) high = high * 256 + bytes.charCodeAt(at + i);
  for (let i = size - lowSize; i < size; i++) low = low * 256 + bytes.charCodeAt(at + i);
  return high === 0 ? low : high * (lowSize === 4 ? 2 ** 32 : 1 << (8 * lowSize)) + low;
}

export function unpackFloat(bytes: string, at: number, size: number): number {
  for (let i = 0; i < size; i++) scratch[i] = bytes.charCodeAt(at + i);
  return size === 4 ? view.getFloat32(0) : view.getFloat64(0);
}
