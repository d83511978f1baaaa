import { describeValueType } from '../../../test/support/value-type-suite.ts';
import { SeriesType } from './type.ts';

describeValueType({
  type: SeriesType,
  config: ['ts-chunk-size-bytes 64'],
  write(key, random) {
    const time = random.below(5000);
    const encoding = key === 'b' ? 'UNCOMPRESSED' : 'COMPRESSED';
    if (random.below(5) > 0)
      return ['TS.ADD', key, time, random.fraction(), 'ON_DUPLICATE', 'SUM', 'ENCODING', encoding, 'LABELS', 'a', key];
    return [
      ['TS.DEL', key, time, time + random.below(300)],
      ['TS.ALTER', key, 'LABELS', 'a', 'shared', `l${random.below(3)}`, time],
      ['TS.ADD', key, 5000, time, 'ON_DUPLICATE', 'LAST'],
      ['TS.CREATERULE', 'b', 'c', 'AGGREGATION', 'twa', 100],
    ][random.below(4)];
  },
});
