// Measures the JSON commands against respite's own SET and GET, JSON.parse, and themselves on a smaller document.
import { plain } from '../../test/support/replies.ts';
import { benchmark } from '../load.ts';
import { markdown, type Table } from '../markdown.ts';
import { medianNs, onServer, startTarget, type Turn } from '../turns.ts';
import { RECORD, type Sample, SHAPES } from './documents.ts';

const REQUESTS = 40_000;

const target = await startTarget();
const { server, connection } = target;

function sending(...command: (string | number)[]): Turn {
  return onServer(target, benchmark(command, { requests: REQUESTS, pipeline: 16, connections: 8 }));
}

const parsing: Turn = async () => {
  const before = process.cpuUsage();
  for (let i = 0; i < REQUESTS; i++) JSON.parse(RECORD.text);
  const { user, system } = process.cpuUsage(before);
  return (user + system) / 1e6;
};

const times: Table = [['CPU time', 'ns', 'against', 'ns', 'ratio']];
const memory: Table = [['memory', 'bytes of text', 'MEMORY USAGE', 'ratio']];

function compare(name: string, ns: number, baseline: string, baselineNs: number): void {
  times.push([name, ns.toFixed(0), baseline, baselineNs.toFixed(0), (ns / baselineNs).toFixed(2)]);
}

async function store(key: string, { name, text }: Sample): Promise<void> {
  await connection.call('JSON.SET', key, '$', Buffer.from(text));
  const [textBytes, usedBytes] = [
    Buffer.byteLength(text),
    Number(plain(await connection.call('MEMORY', 'USAGE', key))),
  ];
  memory.push([name, String(textBytes), String(usedBytes), (usedBytes / textBytes).toFixed(2)]);
}

try {
  const [set, jsonSet, get, jsonGet, parse] = await medianNs(
    REQUESTS,
    sending('SET', 'plain', RECORD.text),
    sending('JSON.SET', 'record', '$', RECORD.text),
    sending('GET', 'plain'),
    sending('JSON.GET', 'record'),
    parsing,
  );
  compare('JSON.SET of a 1 KB record', jsonSet, 'SET and JSON.parse', set + parse);
  compare('JSON.GET of a 1 KB record', jsonGet, 'GET and JSON.parse', get + parse);
  for (const [small, large] of SHAPES) {
    await store('small', small);
    await store('large', large);
    for (const [name, ...rest] of [['JSON.GET'], ['JSON.NUMINCRBY', 1]]) {
      const [smallNs, largeNs] = await medianNs(
        REQUESTS,
        sending(name, 'small', small.path, ...rest),
        sending(name, 'large', large.path, ...rest),
      );
      compare(`${name} of a number in a ${large.name} of 1 MB`, largeNs, 'the same in 1 KB', smallNs);
    }
  }
  console.log(`${markdown(times)}\n\n${markdown(memory)}`);
} finally {
  await server.stop('SIGKILL');
}
