// Measures adding to each sketch against respite's own SET.
import { benchmark, RANDOM, VALUE } from '../load.ts';
import { markdown } from '../markdown.ts';
import { medianNs, onServer, startTarget } from '../turns.ts';

const SHAPE = { requests: 64_000, pipeline: 16, connections: 8, keyspace: 100_000 };
const ITEM = `item:${RANDOM}`;
/** Items of two random parts are nearly all new, which is the most work for a filter. */
const NEW_ITEM = `${RANDOM}:${RANDOM}`;

const CASES: [name: string, load: string, creation?: string][] = [
  ['SET', `SET ${ITEM} ${VALUE}`],
  ['BF.ADD', `BF.ADD bloom ${NEW_ITEM}`, 'BF.RESERVE bloom 0.01 1000000'],
  ['BF.ADD, grown from a capacity of 100', `BF.ADD growing ${NEW_ITEM}`],
  ['CF.ADD', `CF.ADD cuckoo ${NEW_ITEM}`, 'CF.RESERVE cuckoo 500000'],
  ['CMS.INCRBY', `CMS.INCRBY counts ${ITEM} 1`, 'CMS.INITBYPROB counts 0.001 0.01'],
  ['TOPK.ADD', `TOPK.ADD leaders ${ITEM}`, 'TOPK.RESERVE leaders 50 2000 7 0.925'],
  ['TDIGEST.ADD', `TDIGEST.ADD digest ${RANDOM}`, 'TDIGEST.CREATE digest'],
];

const target = await startTarget();
const { server, connection } = target;
try {
  for (const [, , creation] of CASES) if (creation) await connection.call(...creation.split(' '));
  const turns = CASES.map(([, load]) => onServer(target, benchmark(load.split(' '), SHAPE)));
  const ns = await medianNs(SHAPE.requests, ...turns);
  const rows = CASES.map(([name], i) => [name, ns[i].toFixed(0), (ns[i] / ns[0]).toFixed(2)]);
  console.log(markdown([['CPU time', 'ns', 'against SET'], ...rows]));
} finally {
  await server.stop('SIGKILL');
}
