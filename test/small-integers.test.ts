import { expect, onTestFinished, test } from 'vitest';
import { Traffic } from '../bench/soak/traffic.ts';
import { warmUp } from '../bench/warm-up.ts';
import { Random } from '../src/structures/random.ts';
import { RESPITE, ServerProcess } from './support/server-process.ts';

/** The fields that every command's offsets and pointers pass through, and two that take on the kind of a reply's length. */
const SHARED_FIELDS = ['start', 'end', 'entry$Cell', 'word$Cell', 'freeSlot', 'peakReplyBytes', 'outputBytes'];

// A field that has once been given a boxed number holds doubles for good, and boxes what is read from it in turn.
// When that had reached these fields, every command was 7% slower.
test.runIf(process.versions.v8.startsWith('11.3.'))('offsets and pointers stay small integers for V8', async () => {
  const server = await ServerProcess.start([RESPITE[0], '--no-sparkplug', '--trace-generalization', RESPITE[1]]);
  onTestFinished(() => server.stop());
  const client = await server.connect();
  const traffic = new Traffic(new Random(1, 2));
  for (let round = 0; round < 50; round++)
    await Promise.all(Array.from({ length: 60 }, () => traffic.next().map((command) => client.send(command))).flat());
  await warmUp({ server });
  await server.stop();
  const doubles = Array.from(server.log.matchAll(/\[generalizing\]([\w$]+):s\{[^}]*\}->d/g), ([, field]) => field);
  expect(doubles).toContain('commandUs');
  expect(doubles.filter((field) => SHARED_FIELDS.includes(field))).toEqual([]);
});
