import { decodeLatin1 } from '../protocol/bytes.ts';
import type { RespValue } from '../protocol/reply-parser.ts';

/** A reply without its types. Text is latin1, a number is its digits, and a map is flat, as in RESP2. */
export type Plain = string | null | Plain[];

/** An error reply. Its message is latin1. */
export class Refusal extends Error {}

/** Throws a Refusal if the reply is an error, or holds one. */
export function toPlain(reply: RespValue): Plain {
  switch (reply.type) {
    case 'error':
      throw new Refusal(reply.value);
    case 'null':
      return null;
    case 'bulk':
    case 'verbatim':
      return decodeLatin1(reply.value);
    case 'double':
      return reply.text;
    case 'map':
      return reply.value.flat().map(toPlain);
    case 'array':
    case 'set':
    case 'push':
      return reply.value.map(toPlain);
    default:
      return String(reply.value);
  }
}

/** Pairs up a flat list of names and values. */
export function pairsIn<Value = string>(flat: Plain | undefined): [string, Value][] {
  const items = Array.isArray(flat) ? flat : [];
  return Array.from({ length: items.length >> 1 }, (_, i) => [items[2 * i] as string, items[2 * i + 1] as Value]);
}

export function recordOf<Value = string>(flat: Plain | undefined): Record<string, Value> {
  return Object.fromEntries(pairsIn<Value>(flat));
}
