import { expect, test } from 'vitest';
import { Reply } from './reply.ts';

test('a text that is a little longer than the last does not double the buffer', () => {
  const reply = new Reply();
  for (const length of [5000, 5100]) {
    reply.buffer.length = 0;
    reply.text('x'.repeat(length));
  }
  expect(reply.buffer.capacity).toBeLessThan(7000);
});
