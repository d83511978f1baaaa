import { expect } from 'vitest';
import { recordedFile, testRecording, testWithRecordings } from '../../../test/support/recordings.ts';
import { load } from '../../../test/support/snapshots.ts';
import { testServer } from '../../../test/support/test-server.ts';

for (const name of ['json', 'json-v3.load', 'json-v4.load']) testRecording(name);

testWithRecordings('what DUMP writes is what Redis 8.0 wrote for the same document', () => {
  const file = recordedFile('json-v3.rdb');
  const { engine, run } = testServer({ replays: false });
  load(engine, file);
  // Longer texts are compressed, which two servers may do differently.
  for (const key of Array.from({ length: 7 }, (_, index) => `scalar-${index}`)) {
    const payload = run('DUMP', key) as string;
    expect(file.toString('latin1')).toContain(
      `${payload[0]}${String.fromCharCode(key.length)}${key}${payload.slice(1, -10)}`,
    );
  }
});
