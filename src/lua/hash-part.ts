import type { Value } from './values.ts';

// The hash part of a table is a chained scatter table in one array, a power of two of nodes:
//
//   | key | value | offset of the next node in the chain, or NOT_FOUND | hash |
//
// Hashes and placement agree with PUC Lua's, because they decide the order of `pairs`, and with it the text of
// cjson.encode, and when a table is resized, and with that the length of an array with holes.
export type Nodes = Value[];

export const NODE_SLOTS = 4;
export const VALUE = 1;
const NEXT = 2;
export const HASH = 3;
export const NOT_FOUND = -1;

export function hashString(text: string): number {
  let hash = text.length;
  for (let i = text.length - 1; i >= 0; i--) hash ^= ((hash << 5) + (hash >>> 2) + text.charCodeAt(i)) | 0;
  return hash;
}

const doubleBits = new DataView(new ArrayBuffer(8));

export function hashOf(key: NonNullable<Value>): number {
  if (typeof key === 'string') return hashString(key);
  if (typeof key === 'object') return key.address | 0;
  if (typeof key === 'boolean') return key ? 1 : 0;
  doubleBits.setFloat64(0, key + 0); // Adding zero makes -0 the same key as 0.
  return (doubleBits.getInt32(0) + doubleBits.getInt32(4)) | 0;
}

/** The node where a key's chain starts. */
function home(nodes: Nodes, key: Value, hash: number): number {
  const mask = (nodes.length >> 2) - 1;
  const byLowBits = typeof key === 'string' || typeof key === 'boolean';
  return (byLowBits ? hash & mask : (hash >>> 0) % (mask | 1)) << 2;
}

export function findNode(nodes: Nodes, key: Value, hash: number): number {
  if (nodes.length === 0) return NOT_FOUND;
  let at = home(nodes, key, hash);
  if (nodes[at] === undefined) return NOT_FOUND;
  while (at !== NOT_FOUND && (nodes[at + HASH] !== hash || nodes[at] !== key)) at = nodes[at + NEXT] as number;
  return at;
}

/** The same as findNode, kept apart so that V8 sees only strings here: this is every field and global access. */
export function findStringNode(nodes: Nodes, key: string, hash: number): number {
  if (nodes.length === 0) return NOT_FOUND;
  let at = (hash << 2) & (nodes.length - 1);
  do {
    const candidate = nodes[at];
    if (candidate === undefined) return NOT_FOUND;
    if (nodes[at + HASH] === hash && typeof candidate === 'string' && candidate === key) return at;
    at = nodes[at + NEXT] as number;
  } while (at !== NOT_FOUND);
  return NOT_FOUND;
}

/** Whether a new key can go to its home node without a spare one. */
export function isHomeVacant(nodes: Nodes, key: Value, hash: number): boolean {
  return nodes.length > 0 && nodes[home(nodes, key, hash) + VALUE] === undefined;
}

/** Adds an absent key. `spare` is a node never used before, needed unless the key's home is vacant. */
export function addNode(nodes: Nodes, key: Value, hash: number, value: Value, spare: number): void {
  let at = home(nodes, key, hash);
  if (nodes[at + VALUE] === undefined) {
    nodes[at + NEXT] ??= NOT_FOUND;
  } else {
    let previous = home(nodes, nodes[at], nodes[at + HASH] as number);
    if (previous === at) {
      nodes[spare + NEXT] = nodes[at + NEXT];
      nodes[at + NEXT] = spare;
      at = spare;
    } else {
      // The occupant belongs to another chain, so it is the one to move out.
      while (nodes[previous + NEXT] !== at) previous = nodes[previous + NEXT] as number;
      nodes[previous + NEXT] = spare;
      for (let slot = 0; slot < NODE_SLOTS; slot++) nodes[spare + slot] = nodes[at + slot];
      nodes[at + NEXT] = NOT_FOUND;
    }
  }
  nodes[at] = key;
  nodes[at + VALUE] = value;
  nodes[at + HASH] = hash;
}
