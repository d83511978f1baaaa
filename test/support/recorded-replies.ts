import { decodeLatin1, encodeLatin1 } from '../../src/protocol/bytes.ts';
import { ReplyParser, type RespValue } from '../../src/protocol/reply-parser.ts';

/** How a reply may differ from the recorded one. */
export interface Rule {
  /** In everything, but it is no error. */
  readonly any?: boolean;
  /** In the text of its error. */
  readonly error?: boolean;
  /** In the order within lists that are nested this deep or deeper. */
  readonly unordered?: number;
  /** In its numbers, also inside strings, by this fraction. */
  readonly close?: number;
  /** In the value that follows each of these names. */
  readonly ignore?: readonly string[];
  /** In its first answers. */
  readonly eventually?: boolean;
}

/** Captures, so that a text split by it has its numbers at the odd places. */
const NUMBER = /(-?\d+(?:\.\d+)?(?:e[-+]?\d+)?)/i;

/** Both replies are RESP, as latin1. */
export function isAsRecorded(reply: string, recorded: string, rule: Rule): boolean {
  if (reply === '') return false;
  if (rule.any) return !reply.startsWith('-');
  if (rule.error) return reply.startsWith('-') && !/^-ERR unknown (sub)?command/.test(reply);
  return reply === recorded || areAlike(parse(reply), parse(recorded), rule, 0);
}

function parse(text: string): RespValue {
  const parser = new ReplyParser();
  parser.push(encodeLatin1(text));
  return parser.next() as RespValue;
}

function areAlike(ours: RespValue, theirs: RespValue, rule: Rule, depth: number): boolean {
  if (ours.type !== theirs.type) return false;
  const [ourParts, theirParts] = [partsOf(ours, rule), partsOf(theirs, rule)];
  if (!ourParts || !theirParts) return areClose(textOf(ours), textOf(theirs), rule.close);
  if (ourParts.length !== theirParts.length) return false;
  const isOrdered = ours.type !== 'map' && ours.type !== 'set' && depth < (rule.unordered ?? Infinity);
  return theirParts.every((wanted) => {
    const candidates = isOrdered ? ourParts.slice(0, 1) : ourParts;
    const index = candidates.findIndex((part) => part.every((item, i) => areAlike(item, wanted[i], rule, depth + 1)));
    return index >= 0 && ourParts.splice(index, 1).length > 0;
  });
}

/** The pairs of a map, or each item of a list by itself, with ignored values made null. A scalar has none. */
function partsOf(reply: RespValue, { ignore = [] }: Rule): RespValue[][] | undefined {
  const masked = (items: readonly RespValue[]): RespValue[] =>
    items.map((item, i) => (i > 0 && ignore.includes(textOf(items[i - 1])) ? { type: 'null', value: null } : item));
  if (reply.type === 'map') return reply.value.map(masked);
  return Array.isArray(reply.value) ? masked(reply.value).map((item) => [item]) : undefined;
}

function textOf(reply: RespValue): string {
  if (reply.type === 'double') return reply.text;
  if (reply.type === 'null') return `null ${reply.of}`;
  return reply.value instanceof Uint8Array ? decodeLatin1(reply.value) : String(reply.value);
}

function areClose(ours: string, theirs: string, fraction: number | undefined): boolean {
  if (ours === theirs || !fraction) return ours === theirs;
  const [ourPieces, theirPieces] = [ours.split(NUMBER), theirs.split(NUMBER)];
  const isClose = (piece: string, i: number): boolean => {
    if (i % 2 === 0) return piece === theirPieces[i];
    const wanted = Number(theirPieces[i]);
    return Math.abs(Number(piece) - wanted) <= fraction * Math.max(1, Math.abs(wanted));
  };
  return ourPieces.length === theirPieces.length && ourPieces.every(isClose);
}
