// A browser's own hashes are asynchronous, and a command cannot wait for them.
import { sha1 } from '@noble/hashes/legacy.js';
import { sha256 } from '@noble/hashes/sha2.js';
import { encodeLatin1, toHex } from './bytes.ts';

export { sha1 };

export function sha1Hex(text: string): string {
  return toHex(sha1(encodeLatin1(text)));
}

export function sha256Hex(text: string): string {
  return toHex(sha256(encodeLatin1(text)));
}
