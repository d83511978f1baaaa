import fc from 'fast-check';
import { expect, test } from 'vitest';
import { CandidatePool, POOL_SIZE } from './candidate-pool.ts';

test('the pool keeps the highest scores, and gives each back with its own candidate', () => {
  const steps = fc.array(fc.option(fc.nat(100), { freq: 4 }), { minLength: 200, maxLength: 300 });
  const property = fc.property(steps, (scores) => {
    const pool = new CandidatePool();
    let model = [];
    for (const score of scores) {
      if (score === null) {
        const best = model.shift();
        expect(pool.take()?.hash).toBe(best);
        if (best !== undefined) expect(pool.takenScore).toBe(best);
      } else {
        if (pool.accepts(score)) pool.add(score).hash = score;
        model = [...model, score].sort((a, b) => b - a).slice(0, POOL_SIZE);
      }
    }
  });
  fc.assert(property, { seed: 1, numRuns: 50 });
});
