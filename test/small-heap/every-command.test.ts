import { afterAll, expect, test } from 'vitest';
import type { Command } from '../../src/engine/dispatch/command.ts';
import { systemServices } from '../../src/platform/system-services.ts';
import { assembleEngine, createConfig } from '../../src/server/assemble.ts';
import { createFeatures } from '../../src/server/features.ts';
import { ManualTime } from '../support/manual-time.ts';
import { describeRequest, requestsOf, valueGroupOf } from './requests.ts';
import { LEFT_OUT, TURNED_AWAY, VALUES } from './samples.ts';
import { HEAP_FULL, isAlive, type Request } from './small-server.ts';
import { HUGE, StockedServer } from './stocked-server.ts';

const COMMANDS = commandTable().filter(({ name, run }) => run && !Object.values(LEFT_OUT).flat().includes(name));
const GROUPS = [...new Set(COMMANDS.map(({ group }) => group))];
/** The code that V8 compiles for the commands would in time fill the heap itself. */
const GROUPS_PER_SERVER = 7;

let server: StockedServer | undefined;
afterAll(stopServer);

async function stopServer(): Promise<void> {
  await server?.process.stop('SIGKILL');
  server = undefined;
}

function commandTable(): Command[] {
  const features = createFeatures(systemServices());
  const { clock, timer } = new ManualTime();
  const config = createConfig(features);
  return assembleEngine(features, { config, clock, timer, log() {}, seed: [1, 2, 3, 4, 5] }).commands.all;
}

async function send(command: Command, request: Request): Promise<string> {
  server ??= await StockedServer.start();
  if (command.keySpecs.length > 0) await server.stock(valueGroupOf(command), !command.isReadOnly);
  const reply = await server.send(command.isReadOnly ? 1 : 0, request);
  expect.soft(reply, describeRequest(request)).not.toMatch(/^-ERR internal error/i);
  if (await isAlive(server.process)) return reply;
  const ended = server.process;
  await stopServer();
  expect
    .soft(/FATAL.*|Stopping after.*/.exec(ended.log)?.[0] ?? ended.log, `${describeRequest(request)} ended the server`)
    .toBe('');
  return '';
}

/** Returns the error of each call that was turned away for its arguments, or undefined for one that ran. */
async function drive(command: Command): Promise<(string | undefined)[]> {
  const key = valueGroupOf(command);
  const errors = [];
  for (const [index, request] of requestsOf(command, key, HUGE).entries()) {
    let reply = await send(command, request);
    // The largest call that is accepted shows whether a command takes more of the heap than it announces.
    for (let count = HUGE >> 1; HEAP_FULL.test(reply) && count > 0; count >>= 1)
      reply = await send(command, requestsOf(command, `${key}:small`, count)[index]);
    errors.push(reply.startsWith('-') ? `${describeRequest(request)}: ${reply.trim()}` : undefined);
  }
  return errors;
}

test.each(GROUPS)(
  'on a small heap, the %s commands take huge counts or refuse them',
  { timeout: 300_000 },
  async (group) => {
    if (GROUPS.indexOf(group) % GROUPS_PER_SERVER === 0) await stopServer();
    for (const command of COMMANDS.filter((each) => each.group === group)) {
      const hasKeys = command.keySpecs.length > 0;
      if (hasKeys)
        expect(Object.keys(VALUES), 'the groups with a value in samples.ts').toContain(valueGroupOf(command));
      const errors = await drive(command);
      const canGrow = hasKeys || command.spec.syntax?.includes('...');
      if (!canGrow || Object.values(TURNED_AWAY).some((pattern) => pattern.test(command.name))) continue;
      expect.soft(errors.includes(undefined) ? '' : errors[0], 'samples.ts must lead to a valid call').toBe('');
    }
  },
);

test('on a small heap, the huge values are saved and loaded again', { timeout: 300_000 }, async () => {
  server ??= await StockedServer.start();
  for (const group of Object.keys(VALUES)) await server.stock(group, false);
  const connection = await server.process.connect();
  await connection.call('FLUSHDB');
  expect(await connection.call('DEBUG', 'RELOAD')).toMatchObject({ value: 'OK' });
});
