// Measures TS.ADD against respite's own SET, the memory of a series, and how fast an aggregation reads it.
import { Random } from '../../src/structures/random.ts';
import { plain } from '../../test/support/replies.ts';
import { benchmark, fill, RANDOM } from '../load.ts';
import { markdown, type Table } from '../markdown.ts';
import { medianNs, onServer, startTarget, type Turn } from '../turns.ts';

const KEYS = 1000;
const WRITES = 128_000;
const PIPELINE = 16;
const CONNECTIONS = 8;
const SAMPLES = 300_000;
const SAMPLES_PER_COMMAND = 100;
const QUERIES = 10;
const START_MS = 1_767_225_600_000;

const target = await startTarget();
const { server, connection } = target;
const writers = await Promise.all(Array.from({ length: CONNECTIONS }, () => server.connect()));
const random = new Random(1, 2, 3);

let sent = 0;

/** Each connection has keys of its own, so that a key's timestamps rise. redis-benchmark cannot send such commands. */
function writing(commandFor: (key: number, timeMs: number, value: number) => (string | number)[]): Turn {
  const sendAll = async (writer: (typeof writers)[number], index: number): Promise<void> => {
    for (let done = 0; done < WRITES / CONNECTIONS; done += PIPELINE) {
      const batch = Array.from({ length: PIPELINE }, () => {
        const key = random.below(KEYS / CONNECTIONS) * CONNECTIONS + index;
        return writer.call(...commandFor(key, START_MS + sent++, random.below(1000)));
      });
      for (const reply of await Promise.all(batch)) if (plain(reply) instanceof Error) throw plain(reply);
    }
  };
  return onServer(target, () => Promise.all(writers.map(sendAll)));
}

function flooding(...command: string[]): Turn {
  const shape = { requests: WRITES, pipeline: PIPELINE, connections: CONNECTIONS, keyspace: 10 * KEYS };
  return onServer(target, benchmark(command, shape));
}

let level = 500;

function drift(): number {
  level += random.below(5) - 2;
  return level;
}

const SHAPES: [name: string, valueAt: (index: number) => number][] = [
  ['a counter', (index) => index],
  ['a whole-number gauge that drifts', drift],
  ['a gauge with one decimal', () => drift() / 10],
  ['random fractions of 32 bits', () => random.fraction()],
];

const times: Table = [['CPU time', 'ns', 'ns for SET', 'ratio']];
const series: Table = [['a sample a second', 'bytes a sample', 'million samples a second in avg']];

async function compare(name: string, turn: Turn, baseline: Turn): Promise<void> {
  const [ns, baselineNs] = await medianNs(WRITES, turn, baseline);
  times.push([name, ns.toFixed(0), baselineNs.toFixed(0), (ns / baselineNs).toFixed(2)]);
}

try {
  await compare(
    'TS.ADD with rising timestamps',
    writing((key, timeMs, value) => ['TS.ADD', `series:${key}`, timeMs, value]),
    writing((key, _timeMs, value) => ['SET', `plain:${key}`, value]),
  );
  // A key may be drawn twice in a millisecond.
  await connection.call('CONFIG', 'SET', 'ts-duplicate-policy', 'last');
  await compare(
    'TS.ADD with *, from redis-benchmark',
    flooding('TS.ADD', `clocked:${RANDOM}`, '*', RANDOM),
    flooding('SET', `key:${RANDOM}`, RANDOM),
  );

  for (const [name, valueAt] of SHAPES) {
    await connection.call('TS.CREATE', name);
    await fill(target, SAMPLES / SAMPLES_PER_COMMAND, (command) => {
      const indexes = Array.from({ length: SAMPLES_PER_COMMAND }, (_, i) => command * SAMPLES_PER_COMMAND + i);
      return ['TS.MADD', ...indexes.flatMap((index) => [name, START_MS + 1000 * index, String(valueAt(index))])];
    });
    const bytes = Number(plain(await connection.call('MEMORY', 'USAGE', name)));
    const querying = onServer(target, () =>
      fill(target, QUERIES, () => ['TS.RANGE', name, '-', '+', 'AGGREGATION', 'avg', 3_600_000]),
    );
    const [sampleNs] = await medianNs(QUERIES * SAMPLES, querying);
    series.push([name, (bytes / SAMPLES).toFixed(2), (1000 / sampleNs).toFixed(0)]);
  }
  console.log(`${markdown(times)}\n\n${markdown(series)}`);
} finally {
  await server.stop('SIGKILL');
}
