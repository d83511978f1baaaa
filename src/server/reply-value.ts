import { decodeUtf8, fromByteString } from '../protocol/bytes.ts';
import type { RespValue } from '../protocol/reply-parser.ts';
import { apiError } from './api-error.ts';

/**
 * A reply as JavaScript values. An integer is a bigint only beyond 2^53, and an error inside an array is an Error.
 * Objects, booleans and fractions come only after `HELLO 3`.
 */
export type ReplyValue<Bulk = string> =
  Bulk | string | number | bigint | boolean | null | Error | ReplyValue<Bulk>[] | { [field: string]: ReplyValue<Bulk> };

export function toReplyValue<Bulk>(reply: RespValue, decode: (bytes: Uint8Array) => Bulk): ReplyValue<Bulk> {
  switch (reply.type) {
    case 'bulk':
    case 'verbatim':
      return decode(reply.value);
    case 'status':
      return fromByteString(reply.value);
    case 'error':
      return apiError('RESPITE_ERROR_REPLY', fromByteString(reply.value));
    case 'bignum':
      return BigInt(reply.value);
    case 'array':
    case 'set':
    case 'push':
      return reply.value.map((item) => toReplyValue(item, decode));
    case 'map':
      return Object.fromEntries(
        reply.value.map(([key, value]) => [toReplyValue(key, decodeUtf8), toReplyValue(value, decode)]),
      );
    default:
      return reply.value;
  }
}
