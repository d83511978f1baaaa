import type { Group } from './case.ts';

const n = 5000;

export const SKETCH_GROUPS: Group[] = [
  {
    name: 'Bloom filters',
    n,
    given: 'BF.RESERVE b 0.01 $n; BF.MADD b <e#>',
    lines: {
      1: ['BF.ADD b e#; BF.EXISTS b x#', 'BF.CARD b; BF.INFO b; BF.DEBUG b; BF.LOADCHUNK b 2 x; MEMORY USAGE b'],
      n: ['BF.MEXISTS b <e#>', 'BF.SCANDUMP b 1', 'BF.INSERT x CAPACITY $n ITEMS <e#>; DEL x'],
      'n log n': ['BF.MADD x <e#>; DEL x'],
    },
  },
  {
    name: 'cuckoo filters',
    n,
    given: 'CF.RESERVE c $n0; CF.INSERT c ITEMS <e#>',
    lines: {
      1: ['CF.ADD c x#; CF.DEL c x#', 'CF.ADDNX c e#; CF.EXISTS c e#; CF.COUNT c e#; CF.INFO c; CF.DEBUG c'],
      n: ['CF.MEXISTS c <e#>', 'CF.SCANDUMP c 1', 'CF.INSERTNX x CAPACITY $n ITEMS <e#>; CF.COMPACT x; DEL x'],
    },
  },
  {
    name: 'count-min sketches',
    n,
    given: 'CMS.INITBYDIM a $n 4; CMS.INITBYDIM b $n 4',
    lines: {
      1: ['CMS.INCRBY a e# 1; CMS.QUERY a e#; CMS.INFO a'],
      n: ['CMS.INCRBY a <e# 1>', 'CMS.MERGE b 1 a', 'CMS.INITBYPROB x 0.5 0.5; CMS.MERGE x $n <x>; DEL x'],
    },
  },
  {
    name: 'top-k lists',
    n,
    given: 'TOPK.RESERVE t $n $n0 3 0.9; TOPK.ADD t <e#>',
    lines: {
      1: ['TOPK.COUNT t e#; TOPK.INFO t'],
      n: ['TOPK.ADD t e#; TOPK.INCRBY t e# 9; TOPK.QUERY t x', 'TOPK.RESERVE x 10; TOPK.ADD x <e#>; DEL x'],
      'n log n': ['TOPK.LIST t WITHCOUNT'],
    },
  },
  {
    name: 't-digests',
    n,
    given: 'TDIGEST.CREATE d; TDIGEST.ADD d <#>; TDIGEST.CREATE wide COMPRESSION $n; TDIGEST.ADD wide <#>',
    lines: {
      1: ['TDIGEST.ADD d #; TDIGEST.MIN d; TDIGEST.MAX d; TDIGEST.INFO d'],
      n: [
        'TDIGEST.QUANTILE wide 0.5; TDIGEST.RANK wide #; TDIGEST.BYRANK wide #; TDIGEST.TRIMMED_MEAN wide 0.1 0.9',
        'TDIGEST.CDF d <#>; TDIGEST.REVRANK d <#>; TDIGEST.BYREVRANK d <#>',
        'TDIGEST.MERGE x 1 wide; TDIGEST.RESET x; DEL x',
        'TDIGEST.CREATE x; TDIGEST.ADD x <#>; DEL x',
      ],
    },
  },
];
