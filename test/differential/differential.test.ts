import { expect, onTestFinished, test } from 'vitest';
import { describeWithRedis } from '../support/interop.ts';
import { plain, readInfo } from '../support/replies.ts';
import { REDIS, RESPITE, ServerProcess } from '../support/server-process.ts';
import { Comparison, describeDifference } from './comparison.ts';
import { EXEMPTIONS } from './exemptions.ts';
import { FAMILIES, GENERATORS } from './families/index.ts';
import { focusOf, generateScenario } from './sequence.ts';

// DIFFERENTIAL_SEEDS     one seed, or a range such as 100-500
// DIFFERENTIAL_COMMANDS  how many commands each seed sends
// REDIS_SERVER           the reference; with Redis 7.4 the allowances for 7.0 are off
// DIFFERENTIAL_SUBJECT   a redis-server to test in respite's place, to check a new generator
const { env } = process;
const [firstSeed, lastSeed = firstSeed] = (env.DIFFERENTIAL_SEEDS ?? `0-${2 * Object.keys(FAMILIES).length - 1}`)
  .split('-')
  .map(Number);
const SEEDS = Array.from({ length: lastSeed - firstSeed + 1 }, (_, offset) => firstSeed + offset);
const COMMANDS = Number(env.DIFFERENTIAL_COMMANDS ?? 1000);
const SUBJECT = env.DIFFERENTIAL_SUBJECT ? [env.DIFFERENTIAL_SUBJECT] : RESPITE;
if (SEEDS.length === 0 || !(COMMANDS > 0)) throw new Error('DIFFERENTIAL_SEEDS or DIFFERENTIAL_COMMANDS is malformed');

async function start(executable, ...args) {
  const server = await ServerProcess.start(executable, { args: ['--enable-debug-command', 'yes', ...args] });
  onTestFinished(() => server.stop('SIGKILL'));
  return server;
}

/** The names in COMMAND, with subcommands in the place of their containers. */
async function commandsOf(server) {
  const table = plain(await (await server.connect()).call('COMMAND'));
  return table.flatMap((entry) => (entry[9].length > 0 ? entry[9] : [entry])).map(([name]) => name);
}

async function groundOf(subject, reference) {
  const [ours, theirs] = await Promise.all([commandsOf(subject), commandsOf(reference)]);
  const { redis_version } = await readInfo(await reference.connect(), 'server');
  return {
    modern: !redis_version.startsWith('7.0.'),
    available: new Set(ours.filter((name) => theirs.includes(name))),
  };
}

describeWithRedis('respite beside Redis', () => {
  test.each(SEEDS.map((seed) => [seed, focusOf(seed)]))('gives the same replies for seed %i, on %s', async (seed) => {
    const [subject, reference] = await Promise.all([start(SUBJECT), start(REDIS)]);
    const ground = await groundOf(subject, reference);
    const scenario = generateScenario(seed, COMMANDS, ground);
    const difference = await new Comparison(subject, reference, ground).findDifference(scenario);
    if (!difference) return;
    const setting = `RESP${scenario.resp3 ? 3 : 2}, ${scenario.smallThresholds ? 'small' : 'default'} thresholds`;
    const log = difference.subject.type === 'no reply' ? `\n${subject.log}` : '';
    expect.fail(`DIFFERENTIAL_SEEDS=${seed} (${setting})\n${describeDifference(difference)}${log}`);
  });

  test("every one of Redis's commands has a generator or a reason to have none", async () => {
    const exempt = Object.values(EXEMPTIONS).flat();
    const isExempt = (name) => exempt.includes(name) || exempt.includes(name.split('|')[0]);
    const names = await commandsOf(await start(REDIS));
    expect(names.filter((name) => GENERATORS.has(name) === isExempt(name))).toEqual([]);
  });

  test('a difference is found, and its history cut down to the commands that matter', async () => {
    const [subject, reference] = await Promise.all([start(REDIS, '--databases', '1'), start(REDIS)]);
    const noise = Array.from({ length: 20 }, (_, n) => ['SET', `noise:${n}`, 'x']);
    const commands = [...noise, ['MULTI'], ...noise, ['SELECT', '1'], ['EXEC'], ...noise];
    const comparison = new Comparison(subject, reference, await groundOf(subject, reference));
    const difference = await comparison.findDifference({
      resp3: false,
      smallThresholds: false,
      events: false,
      commands,
    });
    expect(describeDifference(difference).split('\n')).toEqual([
      'MULTI',
      'SELECT 1',
      'EXEC',
      'respite: array[error(ERR DB index is out of range)]',
      'Redis:   array[status(OK)]',
    ]);
  });
});
