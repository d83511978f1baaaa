import type { Group } from './case.ts';

const n = 5000;

export const TIME_SERIES_GROUPS: Group[] = [
  {
    name: 'time series samples',
    n,
    given:
      'TS.CREATE t CHUNK_SIZE 128 DUPLICATE_POLICY LAST; TS.CREATE d CHUNK_SIZE 128; ' +
      'TS.CREATERULE t d AGGREGATION avg 10; each TS.ADD t # #',
    lines: {
      1: ['TS.GET t; TS.GET d LATEST; MEMORY USAGE t', 'TS.INCRBY t 1 TIMESTAMP $n; TS.DECRBY t 1 TIMESTAMP $n'],
      'log n': [
        'TS.INFO t; TS.ALTER t RETENTION 0',
        'TS.ADD t # 1; TS.MADD t # 2',
        'TS.ADD t 55 1; TS.DEL t 55 55',
        'TS.RANGE t # + COUNT 5; TS.REVRANGE t - # COUNT 5 AGGREGATION twa 10; TS.READ t # MAX_COUNT 5',
      ],
      n: [
        'TS.RANGE t - +; TS.REVRANGE t - + AGGREGATION twa,last 3 EMPTY',
        'TS.RANGE t - + FILTER_BY_TS <#>',
        'TS.NRANGE 2 t d - +; TS.NREVRANGE 2 t d - +',
        'COPY t x; TS.DEL x - +; DEL x',
      ],
    },
  },
  {
    name: 'time series labels',
    n,
    given: 'each TS.ADD s# 1 # LABELS id # kind all',
    lines: {
      'log n': [
        'TS.QUERYINDEX kind=all id=#; TS.MGET FILTER id=#; TS.MREVRANGE - + FILTER id=# kind=all',
        'TS.CREATE x LABELS kind all; TS.CREATERULE s# x AGGREGATION max 5; TS.DELETERULE s# x; RENAME x y; DEL y',
      ],
      'n log n': [
        'TS.QUERYINDEX kind=all; TS.QUERYLABELS VALUES id',
        'TS.MRANGE - + FILTER kind=all GROUPBY kind REDUCE sum',
      ],
    },
  },
];
