const WIDE = JSON.stringify(Object.fromEntries(Array.from({ length: 300 }, (_, i) => [`k${i}`, [i, 'text', true]])));
const LONG = JSON.stringify('x'.repeat(3000));
const GIVEN = ['JSON.SET', 'k', '$', WIDE];

/** For the test of refused memory: commands that set a server up, and last the write. */
export const writeCases = [
  [GIVEN],
  [GIVEN, ['JSON.SET', 'k', '$.*[1]', LONG]],
  [GIVEN, ['JSON.MSET', 'k', '$.*[1]', LONG, 'new', '$', WIDE]],
  [GIVEN, ['JSON.MERGE', 'k', '$.*', `{"a":${LONG}}`]],
  [GIVEN, 'JSON.DEL k $.*[1]'],
  [GIVEN, 'JSON.FORGET k $.k7'],
  [GIVEN, 'JSON.CLEAR k $.*'],
  [GIVEN, 'JSON.NUMINCRBY k $.*[0] 0.1'],
  [GIVEN, 'JSON.NUMMULTBY k $.*[0] 1000000'],
  [GIVEN, 'JSON.NUMPOWBY k $.*[0] 5'],
  [GIVEN, 'JSON.TOGGLE k $.*[2]'],
  [GIVEN, ['JSON.STRAPPEND', 'k', '$.*[1]', LONG]],
  [GIVEN, ['JSON.ARRAPPEND', 'k', '$.*', LONG]],
  [GIVEN, ['JSON.ARRINSERT', 'k', '$.*', '1', LONG]],
  [GIVEN, 'JSON.ARRPOP k $.*'],
  [GIVEN, 'JSON.ARRTRIM k $.* 1 1'],
];
