import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { describeWithRedis } from '../support/interop.ts';
import { plain, readInfo } from '../support/replies.ts';
import { REDIS, RESPITE, ServerProcess } from '../support/server-process.ts';
import { describeDifference, shrink } from './difference.ts';
import { EXEMPTIONS } from './exemptions.ts';
import { FAMILIES, GENERATORS } from './families/index.ts';
import { NO_REPLY, Player } from './player.ts';
import { focusOf, type Ground, generateScenario } from './sequence.ts';
import { DEBUGGABLE, Subject } from './subject.ts';

// DIFFERENTIAL_SEEDS     one seed, or a range such as 100-500
// DIFFERENTIAL_COMMANDS  how many commands each seed sends
// REDIS_SERVER           the reference; with Redis 7.4 the allowances for 7.0 are off
// DIFFERENTIAL_SUBJECT   a redis-server to test in respite's place, to check a new generator
const { env } = process;
const [firstSeed, lastSeed = firstSeed] = (env.DIFFERENTIAL_SEEDS ?? `0-${2 * Object.keys(FAMILIES).length - 1}`)
  .split('-')
  .map(Number);
const SEEDS = Array.from({ length: lastSeed - firstSeed + 1 }, (_, offset) => firstSeed + offset);
const COMMANDS = Number(env.DIFFERENTIAL_COMMANDS ?? 3000);
const SUBJECT = env.DIFFERENTIAL_SUBJECT ? ([env.DIFFERENTIAL_SUBJECT] as const) : RESPITE;
const SHRINK_BUDGET_MS = 8000;
const TIMEOUT_MS = 120_000 + 5 * COMMANDS;
if (SEEDS.length === 0 || !(COMMANDS > 0)) throw new Error('DIFFERENTIAL_SEEDS or DIFFERENTIAL_COMMANDS is malformed');

/** The names in COMMAND, with subcommands in the place of their containers. */
async function commandsOf(server) {
  const table = plain(await (await server.connect()).call('COMMAND'));
  return table.flatMap((entry) => (entry[9].length > 0 ? entry[9] : [entry])).map(([name]) => name);
}

describeWithRedis('respite beside Redis', () => {
  let subject: Subject;
  let reference: ServerProcess;
  let ground: Ground;

  async function startBoth() {
    [subject, reference] = await Promise.all([
      Subject.start(SUBJECT),
      ServerProcess.start(REDIS, { args: DEBUGGABLE }),
    ]);
  }

  const stopBoth = () => Promise.all([subject.stop(), reference.stop('SIGKILL')]);

  beforeAll(async () => {
    await startBoth();
    const [ours, theirs] = await Promise.all([commandsOf(subject.master), commandsOf(reference)]);
    const { redis_version } = await readInfo(await reference.connect(), 'server');
    const available = new Set(ours.filter((name) => theirs.includes(name)));
    ground = { modern: !redis_version.startsWith('7.0.'), available };
  });

  afterAll(stopBoth);

  /** The first difference in replies or in the data, with as short a history as still shows it. */
  async function findDifference(tested, scenario) {
    const play = (steps) => new Player(tested, reference.port, { ...scenario, steps }, ground.modern).play();
    const found = await play([...scenario.steps, {}]);
    return found && shrink(found, play, SHRINK_BUDGET_MS);
  }

  test.each(SEEDS.map((seed) => [seed, focusOf(seed)]))(
    'gives the same replies for seed %i, on %s',
    { timeout: TIMEOUT_MS },
    async (seed) => {
      const scenario = generateScenario(seed, COMMANDS, ground);
      const difference = await findDifference(subject, scenario);
      if (!difference) return;
      const setting = `RESP${scenario.resp3 ? 3 : 2}, ${scenario.smallThresholds ? 'small' : 'default'} thresholds`;
      const log = difference.subject.type === NO_REPLY ? `\n${subject.log}\nRedis:\n${reference.log}` : '';
      await stopBoth();
      await startBoth();
      expect.fail(`DIFFERENTIAL_SEEDS=${seed} (${setting})\n${describeDifference(difference)}${log}`);
    },
  );

  test("every one of Redis's commands has a generator or a reason to have none", async () => {
    const exempt = Object.values(EXEMPTIONS).flat();
    const isExempt = (name) => exempt.includes(name) || exempt.includes(name.split('|')[0]);
    expect((await commandsOf(reference)).filter((name) => GENERATORS.has(name) === isExempt(name))).toEqual([]);
  });

  async function differenceOn(args, steps) {
    const other = await Subject.start(REDIS, ...args);
    onTestFinished(() => other.stop());
    const difference = await findDifference(other, { resp3: false, smallThresholds: false, events: false, steps });
    return describeDifference(difference).split('\n');
  }

  test('a difference is found, and its history cut down to the commands that matter', async () => {
    const noise = Array.from({ length: 20 }, (_, n) => ['SET', `noise:${n}`, 'x']);
    const commands = [...noise, ['MULTI'], ...noise, ['SELECT', '1'], ['EXEC'], ...noise];
    const steps = commands.map((words) => ({ words, pipelined: true }));
    expect(await differenceOn(['--databases', '1'], steps)).toEqual([
      'MULTI',
      'SELECT 1',
      'EXEC',
      'respite: array[error(ERR DB index is out of range)]',
      'Redis:   array[status(OK)]',
    ]);
  });

  test('a write that the log and the replica lack is found', async () => {
    const words = ['EVAL', "redis.set_repl(redis.REPL_NONE) redis.call('SET', 'k', 'v')", '0'];
    expect(await differenceOn([], [{ words, pipelined: false }])).toContain(
      '(the replies to "on the replica" KEYS [^c]*)',
    );
  });

  test('a write that only the log lacks is found after a restart', async () => {
    const words = ['EVAL', "redis.set_repl(redis.REPL_REPLICA) redis.call('SET', 'k', 'v')", '0'];
    const lines = await differenceOn([], [{ words, pipelined: false }, { restart: 'AOF after kill -9' }]);
    expect(lines).toContain('(the replies to "after the restart" KEYS [^c]*)');
  });
});
