const FULL_BLOOM = ['BF.RESERVE k 0.01 1', 'BF.ADD k a'];
const FULL_CUCKOO = ['CF.RESERVE k 4 EXPANSION 1024', 'CF.INSERT k ITEMS a b c d'];
const COUNT_MIN = ['CMS.INITBYDIM k 100 3', 'CMS.INCRBY k a 1'];
const DIGEST = ['TDIGEST.CREATE k', 'TDIGEST.ADD k 1 2'];
const LONG = 'x'.repeat(5000);
const VALUES = Array.from({ length: 700 }, (_, i) => String(i));

/** For the test of refused memory: commands that set a server up, and last the write. */
export const writeCases = [
  ['BF.RESERVE k 0.01 1000000'],
  [...FULL_BLOOM, 'BF.ADD k b'],
  [...FULL_BLOOM, 'BF.MADD k b c d e'],
  [...FULL_BLOOM, 'BF.INSERT k ITEMS b c d e'],
  [...FULL_BLOOM, 'BF.LOADCHUNK k 5 bits'],
  ['CF.RESERVE k 1000000'],
  [...FULL_CUCKOO, 'CF.ADD k e'],
  [...FULL_CUCKOO, 'CF.ADDNX k e'],
  [...FULL_CUCKOO, 'CF.INSERT k ITEMS e f'],
  [...FULL_CUCKOO, 'CF.INSERTNX k ITEMS e f'],
  [...FULL_CUCKOO, 'CF.LOADCHUNK k 5 bits'],
  [...FULL_CUCKOO, 'CF.ADD k e', 'CF.DEL k a'],
  [...FULL_CUCKOO, 'CF.ADD k e', 'CF.COMPACT k'],
  ['CMS.INITBYDIM k 100000 5'],
  ['CMS.INITBYPROB k 0.00001 0.01'],
  [...COUNT_MIN, 'CMS.INCRBY k a 1 b 2'],
  [...COUNT_MIN, 'CMS.MERGE k 2 k k'],
  ['TOPK.RESERVE k 50000 50000 4 0.9'],
  ['TOPK.RESERVE k 2', ['TOPK.ADD', 'k', 'a', LONG]],
  ['TOPK.RESERVE k 2', ['TOPK.INCRBY', 'k', 'a', '2', LONG, '3']],
  ['TDIGEST.CREATE k'],
  [...DIGEST, ['TDIGEST.ADD', 'k', ...VALUES]],
  [...DIGEST, 'TDIGEST.MERGE k 2 k k'],
  [...DIGEST, 'TDIGEST.RESET k'],
];
