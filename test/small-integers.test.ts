import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, openSync, readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { expect, onTestFinished, test } from 'vitest';
import { Traffic } from '../bench/soak/traffic.ts';
import { warmUp } from '../bench/warm-up.ts';
import { RedisConnection } from '../src/platform/redis-connection.ts';
import { Random } from '../src/structures/random.ts';
import { scratchDirectory } from './support/scratch-directory.ts';

const CLI = fileURLToPath(new URL('../dist/cli.js', import.meta.url));
/** The fields that every command's offsets and pointers pass through, and two that take on the kind of a reply's length. */
const SHARED_FIELDS = ['start', 'end', 'entry$Cell', 'word$Cell', 'freeSlot', 'peakReplyBytes', 'outputBytes'];

// A field that has once been given a boxed number holds doubles for good, and boxes what is read from it in turn.
// When that had reached these fields, every command was 7% slower.
test.runIf(process.versions.v8.startsWith('11.3.') && process.platform !== 'win32')(
  'offsets and pointers stay small integers for V8',
  async () => {
    const dir = scratchDirectory();
    const [socket, trace] = [`${dir}/socket`, `${dir}/trace`];
    const settings = ['--port', '0', '--unixsocket', socket, '--dir', dir, '--logfile', 'log'];
    // V8 drops what a pipe has no room for, so its trace goes to a file.
    const child = spawn(process.execPath, ['--no-sparkplug', '--trace-generalization', CLI, ...settings], {
      stdio: ['ignore', openSync(trace, 'w'), 'inherit'],
    });
    onTestFinished(() => void child.kill('SIGKILL'));
    await expect
      .poll(() => existsSync(`${dir}/log`) && readFileSync(`${dir}/log`, 'utf8'), { timeout: 30_000 })
      .toMatch(/Ready/);
    const server = { connect: () => RedisConnection.open({ path: socket }) };
    const client = await server.connect();
    const traffic = new Traffic(new Random(1, 2));
    for (let round = 0; round < 50; round++)
      await Promise.all(Array.from({ length: 60 }, () => traffic.next().map((command) => client.send(command))).flat());
    await warmUp({ server });
    client.close();
    child.kill();
    await once(child, 'exit');
    const doubles = Array.from(
      readFileSync(trace, 'latin1').matchAll(/\[generalizing\]([\w$]+):s\{[^}]*\}->d/g),
      ([, field]) => field,
    );
    expect(doubles).toContain('commandUs');
    expect(doubles.filter((field) => SHARED_FIELDS.includes(field))).toEqual([]);
  },
);
