import { describeValueType } from '../../../test/support/value-type-suite.ts';
import { BloomType } from './bloom/type.ts';
import { CountMinType } from './count-min/type.ts';
import { CuckooType } from './cuckoo/type.ts';
import { TDigestType } from './t-digest/type.ts';
import { TopKType } from './top-k/type.ts';

describeValueType({
  type: BloomType,
  write: (key, random) => ['BF.INSERT', key, 'CAPACITY', 4, 'ITEMS', random.below(1000)],
});

describeValueType({
  type: CuckooType,
  write: (key, random) =>
    random.below(3) ? ['CF.INSERT', key, 'CAPACITY', 16, 'ITEMS', random.below(60)] : ['CF.DEL', key, random.below(60)],
});

describeValueType({
  type: CountMinType,
  writesToFill: 30,
  write: (key, random) =>
    [
      ['CMS.INITBYDIM', key, 30, 3],
      ['CMS.INCRBY', key, random.below(100), random.below(100)],
      ['CMS.MERGE', key, 2, key, 'a'],
    ][random.below(3)],
});

describeValueType({
  type: TopKType,
  write: (key, random) =>
    random.below(5)
      ? ['TOPK.INCRBY', key, 'x'.repeat(random.below(40)), random.below(9)]
      : ['TOPK.RESERVE', key, 6, 5, 2, 0.9],
});

describeValueType({
  type: TDigestType,
  write(key, random) {
    if (random.below(40) === 0) return random.below(3) ? ['TDIGEST.MERGE', key, 1, 'a'] : ['TDIGEST.RESET', key];
    return [
      ['TDIGEST.CREATE', key, 'COMPRESSION', 4],
      ['TDIGEST.ADD', key, random.below(50), random.fraction()],
      ['TDIGEST.ADD', key, -random.below(50)],
      ['TDIGEST.QUANTILE', key, 0.5],
    ][random.below(4)];
  },
});
