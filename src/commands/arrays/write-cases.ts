const scattered = (offset: number): (string | number)[] =>
  Array.from({ length: 2000 }, (_, leaf) => [1000 * leaf + offset, `element ${leaf}`]).flat();
const MANY = Array.from({ length: 3000 }, (_, index) => `element ${index}`);

export const writeCases = [
  ['ARSET k 0 a', ['ARSET', 'k', 5, ...MANY]],
  [
    ['ARMSET', 'k', ...scattered(0)],
    ['ARMSET', 'k', ...scattered(1)],
  ],
  ['ARINSERT k a', ['ARINSERT', 'k', ...MANY]],
  [['ARRING', 'k', 2500, ...MANY], 'ARRING k 2000 newest'],
  ['ARINSERT k a', 'ARSEEK k 9'],
  [['ARINSERT', 'k', ...MANY], 'ARDEL k 1 2 2999'],
  [['ARINSERT', 'k', ...MANY], 'ARDELRANGE k 1 2990'],
];
