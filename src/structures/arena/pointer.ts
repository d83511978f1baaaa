/**
 * The address of an allocation, in 32 bits so that V8 never boxes it:
 *
 *     | page: 10 bits | offset in the page, in units of 8 bytes: 22 bits |
 *
 * That spans 32 GiB. Page 0 is never used, which leaves 0 free to mean "nothing".
 */
export type Pointer = number & { readonly brand: 'Pointer' };

export const NULL = 0 as Pointer;

const OFFSET_BITS = 22;
const OFFSET_MASK = (1 << OFFSET_BITS) - 1;

export const PAGE_BYTES = 8 << OFFSET_BITS;
export const MAX_PAGES = 1 << (32 - OFFSET_BITS);

export function pointerTo(page: number, byteOffset: number): Pointer {
  return ((page << OFFSET_BITS) | (byteOffset >> 3)) as Pointer;
}

/** The pointer `bytes` further on, which must be a multiple of 8. */
export function advance(pointer: Pointer, bytes: number): Pointer {
  return ((pointer + (bytes >> 3)) | 0) as Pointer;
}

export function pageOf(pointer: Pointer): number {
  return pointer >>> OFFSET_BITS;
}

export function byteOffset(pointer: Pointer): number {
  return (pointer & OFFSET_MASK) << 3;
}

/** The pointer's index in its page's 32-bit words. */
export function wordOffset(pointer: Pointer): number {
  return (pointer & OFFSET_MASK) << 1;
}
