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
  ...['FT', '_FT'].flatMap((prefix) => [
    [`${prefix}._CREATEIFNX i SCHEMA t TEXT`],
    [...INDEX, `${prefix}._ALTERIFNX i SCHEMA ADD n NUMERIC`],
    [...INDEX, `${prefix}._DROPINDEXIFX i _FORCEKEEPDOCS`],
    [...INDEX, `${prefix}._ALIASADDIFNX a i`],
    [...INDEX, 'FT.ALIASADD a i', `${prefix}._ALIASDELIFX a`],
  ]),
  [...INDEX, '_FT.ALIASUPDATE a i'],
  [...INDEX, '_FT.SYNUPDATE i g sofa couch'],
  ['_FT.DICTADD d a b'],
  ['FT.DICTADD d a b', '_FT.DICTDEL d a'],
];
