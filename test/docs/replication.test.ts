import { expect, test } from 'vitest';
import { runGuide } from '../support/guide.ts';
import { describeWithRedis } from '../support/interop.ts';

describeWithRedis('docs/replication.md', () => {
  test('the guide runs as it is written, on free ports', { timeout: 180_000 }, async () => {
    expect(await runGuide('replication.md')).toMatch(/OK\n18\nOK\nhello from respite\n$/);
  });
});
