import { expect, test } from 'vitest';
import { testServer } from '../../../../test/support/test-server.ts';
import { describeValueType } from '../../../../test/support/value-type-suite.ts';
import { SuggestionsType } from './type.ts';

describeValueType({
  type: SuggestionsType,
  write(key, random) {
    const text = `Text ${random.below(300)}`;
    if (random.below(5) === 0) return ['FT.SUGDEL', key, text];
    return ['FT.SUGADD', key, text, random.fraction(), ...(random.below(2) ? ['INCR'] : ['PAYLOAD', random.below(99)])];
  },
});

test('a prefix is completed in any letter case, by score, and with FUZZY despite one error', () => {
  const { run } = testServer();
  for (const entry of ['Harbor 10 PAYLOAD p', 'harp 1', 'carpet 5', 'zebra 99']) run(`FT.SUGADD k ${entry}`);
  expect(run('FT.SUGGET k HAR WITHPAYLOADS')).toEqual(['Harbor', 'p', 'harp', null]);
  expect(run('FT.SUGGET k harp FUZZY')).toEqual(['harp', 'Harbor', 'carpet']);
  expect(run('FT.SUGGET k h MAX 1')).toEqual(['Harbor']);
});
