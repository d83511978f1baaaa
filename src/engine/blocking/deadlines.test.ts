import { expect, test } from 'vitest';
import { Random } from '../../structures/random.ts';
import { Deadlines } from './deadlines.ts';

test('the earliest deadline comes first, whichever are withdrawn', () => {
  const random = new Random(1);
  const deadlines = new Deadlines();
  const live = [];
  for (let step = 0; step < 5000; step++) {
    if (live.length === 0 || random.below(100) < 52) live.push(deadlines.add(random.below(1000), step));
    else deadlines.remove(live.splice(random.below(live.length), 1)[0]);
    expect(deadlines.earliest?.atMs ?? Infinity).toBe(Math.min(...live.map(({ atMs }) => atMs)));
  }
});
