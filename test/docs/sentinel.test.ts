import { expect, test } from 'vitest';
import { runGuide } from '../support/guide.ts';

test('the guide in docs/sentinel.md runs as it is written, on free ports', { timeout: 180_000 }, async () => {
  expect(await runGuide('sentinel.md')).toMatch(/OK\nhello\n$/);
});
