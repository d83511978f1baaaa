import { expect, test } from 'vitest';
import { describeValueType } from '../../test/support/value-type-suite.ts';
import { ArrayType } from './array/array-value.ts';
import { HashType } from './hash/hash.ts';
import { ListType } from './list/list-value.ts';
import { SetType } from './set/set-value.ts';
import { SortedSetType } from './sorted-set/sorted-set-value.ts';
import { StreamType } from './stream/stream-value.ts';
import { StringType } from './string/string-value.ts';
import { TypeTable } from './value-types.ts';

const config = [
  ...['hash-max-listpack-entries', 'set-max-listpack-entries', 'set-max-intset-entries', 'zset-max-listpack-entries'],
  ...['list-max-listpack-size', 'stream-node-max-entries', 'stream-idmp-maxsize'],
].map((name) => `${name} 8`);

/** Each line is a command, in which K is the key and N a small random number. Earlier lines come more often. */
function describeType(type, ...lines: string[]) {
  describeValueType({
    type,
    config,
    write: (key, random) => [
      lines[Math.min(random.below(lines.length), random.below(lines.length))]
        .replace(/\bK\b/, key)
        .replace(/\bN\b/g, () => String(random.below(90))),
    ],
  });
}

describeType(StringType, 'APPEND K text-N', 'SETRANGE K N N', 'SETBIT K N 1');
describeType(ListType, 'RPUSH K N e-N', 'LPUSH K N', 'LSET K N set', 'LREM K 1 N', 'LPOP K');
describeType(SetType, 'SADD K N m-N', 'SREM K N m-N');
describeType(SortedSetType, 'ZADD K N m-N N N', 'ZINCRBY K 0.5 N', 'ZREM K N');
describeType(HashType, 'HSET K N v-N f-N N', 'HPEXPIRE K 9000000 FIELDS 1 N', 'HDEL K N');
describeType(
  StreamType,
  'XADD K 1-* f N',
  'XREADGROUP GROUP g c-N COUNT 2 STREAMS K >',
  'XGROUP CREATE K g 0',
  'XACK K g 1-N',
  'XDEL K 1-N',
);
describeType(
  ArrayType,
  'ARMSET K N N N a-longer-element-N',
  'ARINSERT K N e-N',
  'ARSET K 18446744073709551600 N',
  'ARDEL K N',
  'ARDELRANGE K N N',
  'ARSEEK K N',
);
// With producers and released entries, which take newer RDB types.
describeType(
  StreamType,
  'XADD K 4000000000000-* f N',
  'XREADGROUP GROUP g c-N COUNT 2 STREAMS K >',
  'XGROUP CREATE K g 0',
  'XADD K IDMP p N * f v',
  'XNACK K g SILENT IDS 3 4000000000000-N 4000000000000-N 4000000000000-N FORCE',
  'XADD K IDMPAUTO p-N * f N',
  'XREADGROUP GROUP g c COUNT 2 CLAIM 0 STREAMS K >',
  'XACK K g 4000000000000-N',
);

test('two types cannot share a number, and a number must fit the header of a key', () => {
  expect(() => new TypeTable([{ ...SetType, name: 'twin' }])).toThrow('twin cannot have the number 2');
  expect(() => new TypeTable([{ ...SetType, id: 32 }])).toThrow('cannot have the number 32');
});
