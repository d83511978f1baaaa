const SAMPLES = Array.from({ length: 300 }, (_, i) => ['k', String(10 * i), String(Math.sin(i))]).flat();
const LABELS = Array.from({ length: 50 }, (_, i) => [`name${i}`, `value${i}`]).flat();
const CREATED = ['TS.CREATE k LABELS a b', 'TS.CREATE d'];
const GIVEN = [...CREATED, 'TS.CREATERULE k d AGGREGATION avg 30', ['TS.MADD', ...SAMPLES]];

/** For the test of refused memory: commands that set a server up, and last the write. */
export const writeCases = [
  [['TS.CREATE', 'k', 'LABELS', ...LABELS]],
  [...CREATED, ['TS.ALTER', 'k', 'RETENTION', '5', 'LABELS', ...LABELS]],
  [...CREATED, 'TS.CREATERULE k d AGGREGATION avg 30'],
  GIVEN,
  [...GIVEN, 'TS.ADD k 55 1'],
  ['CONFIG SET ts-compaction-policy max:1s:0s;avg:1M:1d', ['TS.ADD', 'k', '1', '1', 'LABELS', ...LABELS]],
  [...GIVEN, 'TS.INCRBY k 1 TIMESTAMP 9000'],
  [...GIVEN, 'TS.DECRBY k 1 TIMESTAMP 2990'],
  [...GIVEN, 'TS.DEL k 55 555'],
  [...GIVEN, 'TS.DELETERULE k d'],
];
