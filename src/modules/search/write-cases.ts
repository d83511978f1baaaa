const INDEX = ['HSET k t word', 'FT.CREATE i SCHEMA t TEXT'];

/** For the test of refused memory: commands that set a server up, and last the write. */
export const writeCases = [
  INDEX,
  [...INDEX, 'FT.ALTER i SCHEMA ADD n NUMERIC'],
  [...INDEX, 'FT.DROPINDEX i DD'],
  [...INDEX, 'FT.ALIASADD a i'],
  [...INDEX, 'FT.ALIASUPDATE a i'],
  [...INDEX, 'FT.ALIASADD a i', 'FT.ALIASDEL a'],
  [...INDEX, 'FT.SYNUPDATE i g sofa couch'],
  ['FT.DICTADD d a b'],
  ['FT.DICTADD d a b', 'FT.DICTDEL d a'],
  ['FT.SUGADD k a 1', `FT.SUGADD k b 1 PAYLOAD ${'p'.repeat(100_000)}`],
  ['FT.SUGADD k a 1', 'FT.SUGADD k b 1', 'FT.SUGDEL k a'],
];
