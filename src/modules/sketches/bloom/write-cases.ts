const FULL = ['BF.RESERVE k 0.01 1', 'BF.ADD k a'];

/** For the test of refused memory: commands that set a server up, and last the write. */
export const writeCases = [
  ['BF.RESERVE k 0.01 1000000'],
  [...FULL, 'BF.ADD k b'],
  [...FULL, 'BF.MADD k b c d e'],
  [...FULL, 'BF.INSERT k ITEMS b c d e'],
];
