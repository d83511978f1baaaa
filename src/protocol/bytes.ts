// Bytes and their text. Each runtime supplies its fastest routines: `runtime/node/bytes.ts` describes them.
import { decodeLatin1, decodeUtf8, encodeLatin1, encodeUtf8, equalRanges } from '#runtime/bytes';

export {
  allocateBytes,
  concatBytes,
  copyBytes,
  MAX_STRING_LENGTH,
  pooledBytes,
  toHex,
  utf8Length,
  writeLatin1,
  zeroBytes,
} from '#runtime/bytes';
export { decodeLatin1, decodeUtf8, encodeLatin1, encodeUtf8, equalRanges };

export function equalBytes(a: Uint8Array, b: Uint8Array): boolean {
  return a.length === b.length && equalRanges(a, 0, b, 0, a.length);
}

/** For reading and writing numbers. It allocates, so hot code uses a Block's `view`. */
export function viewOf(bytes: Uint8Array): DataView {
  return new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
}

/** Human text as its UTF-8 bytes, one to a character, which is how the server holds every string. */
export function toByteString(text: string): string {
  return decodeLatin1(encodeUtf8(text));
}

/** The human text that a string of UTF-8 bytes spells. */
export function fromByteString(bytes: string): string {
  return decodeUtf8(encodeLatin1(bytes));
}
