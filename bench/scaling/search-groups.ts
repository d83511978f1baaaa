import type { Group } from './case.ts';

const SCHEMA = 'SCHEMA t TEXT WITHSUFFIXTRIE g TAG n NUMERIC';
const DOCUMENT = 'HSET d:# t common,w#x g all,g# n #';

export const SEARCH_GROUPS: Group[] = [
  {
    name: 'search',
    n: 3000,
    given: `FT.CREATE i PREFIX 1 d: ${SCHEMA}; each ${DOCUMENT}`,
    lines: {
      1: ['HSET other:# t v; DEL other:#', 'FT.SEARCH i * LIMIT 0 0; FT.INFO i'],
      'log n': [
        'FT.SEARCH i w#x; FT.SEARCH i w#x*; FT.SEARCH i *w#x',
        'FT.SEARCH i common,w#x; FT.SEARCH i "common,w#x"',
        'FT.SEARCH i w#x@n:[0,inf]; FT.SEARCH i common@n:[#,#]; FT.SEARCH i w#x-common',
        'FT.AGGREGATE i w#x GROUPBY 1 @g REDUCE SUM 1 @n',
        `DEL d:#; ${DOCUMENT}`,
      ],
      n: [
        'FT.SEARCH i common; FT.SEARCH i -w#x; FT.SEARCH i @n:[0,inf] SORTBY n',
        'FT.AGGREGATE i * GROUPBY 1 @n REDUCE COUNT 0',
        'FT.TAGVALS i g',
        'FT.SEARCH i {a,}; FT.SEARCH i * INKEYS $n <d:#>',
        'HSET d:x t {word,}; DEL d:x',
      ],
    },
  },
  {
    name: 'suggestions',
    n: 5000,
    given: 'each FT.SUGADD s w#x #',
    lines: { 'log n': ['FT.SUGGET s w#x; FT.SUGLEN s', 'FT.SUGDEL s w#x; FT.SUGADD s w#x #'], n: ['FT.SUGGET s w'] },
  },
];
