import { expect } from 'vitest';
import { recordedFile, testRecording, testWithRecordings } from '../../../test/support/recordings.ts';
import { load } from '../../../test/support/snapshots.ts';
import { testServer } from '../../../test/support/test-server.ts';

for (const name of ['sketches', 'sketches.load']) testRecording(name);

testWithRecordings("each of Redis's sketches is the same after it has been saved and loaded here", () => {
  const { engine, run } = testServer({ replays: false });
  load(engine, recordedFile('sketches.rdb'));
  const keys = run('KEYS *') as string[];
  expect(keys.length).toBeGreaterThan(5);
  for (const key of keys) {
    run('PERSIST', key);
    run('RESTORE', 'twin', 0, run('DUMP', key) as string, 'REPLACE');
    expect(run('DEBUG DIGEST-VALUE twin'), key).toEqual(run('DEBUG', 'DIGEST-VALUE', key));
  }
});
