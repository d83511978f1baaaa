import type { RedisConnection } from '../../src/platform/redis-connection.ts';
import { decodeLatin1 } from '../../src/protocol/bytes.ts';
import type { RespValue } from '../../src/protocol/reply-parser.ts';

export type Plain = string | number | bigint | boolean | null | Error | Plain[] | { [key: string]: Plain };

/** A reply as ordinary values, for assertions. Bytes become latin1 strings, and a map an object. */
export function plain(reply: RespValue): Plain {
  switch (reply.type) {
    case 'bulk':
    case 'verbatim':
      return decodeLatin1(reply.value);
    case 'error':
      return new Error(reply.value);
    case 'array':
    case 'set':
    case 'push':
      return reply.value.map(plain);
    case 'map':
      return Object.fromEntries(reply.value.map(([key, value]) => [plain(key), plain(value)]));
    default:
      return reply.value;
  }
}

/** The fields of INFO, by name. */
export async function readInfo(connection: RedisConnection, ...sections: string[]): Promise<Record<string, string>> {
  const text = String(plain(await connection.call('INFO', ...sections)));
  return Object.fromEntries(Array.from(text.matchAll(/^([^#:\r\n]+):(.*)$/gm), ([, name, value]) => [name, value]));
}
