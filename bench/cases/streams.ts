import type { LoadCase, Target } from '../case.ts';
import { benchmark, fill, RANDOM, VALUE } from '../load.ts';

const ENTRIES = 200_000;
const PIPELINED = { requests: ENTRIES, pipeline: 16, keyspace: ENTRIES };
/** RANDOM has leading zeros, which would send both servers' parsers down their slow path. */
const ID = `1${RANDOM}`;
const FIRST_ID = 10 ** RANDOM.length;

const emptyStream = ({ connection }: Target): Promise<unknown> => connection.call('DEL', 's');

/** A new stream whose entries are all pending. */
async function pendingStream(target: Target): Promise<unknown> {
  await emptyStream(target);
  await fill(target, ENTRIES, (index) => ['XADD', 's', FIRST_ID + index, 'field', VALUE]);
  await target.connection.call('XGROUP', 'CREATE', 's', 'g', 0);
  return fill(target, ENTRIES / 100, () => ['XREADGROUP', 'GROUP', 'g', 'c', 'COUNT', 100, 'STREAMS', 's', '>']);
}

function pipelined(name: string, needs: string, line: string, refill: LoadCase['refill']): LoadCase {
  return { name: `${name}-p16`, needs, refill, load: benchmark(line.split(' '), PIPELINED) };
}

/** What Redis 8 added to streams. Where only an option is new, a case needs a command of the same release. */
export const streamCases: LoadCase[] = [
  pipelined('xdelex', 'xdelex', `XDELEX s DELREF IDS 1 ${ID}`, pendingStream),
  pipelined('xackdel', 'xackdel', `XACKDEL s g ACKED IDS 1 ${ID}`, pendingStream),
  pipelined('xnack', 'xnack', `XNACK s g FAIL IDS 1 ${ID}`, pendingStream),
  pipelined('xreadgroup-claim', 'xcfgset', 'XREADGROUP GROUP g d CLAIM 0 COUNT 1 STREAMS s >', pendingStream),
  pipelined('xadd-delref', 'xdelex', `XADD s DELREF MAXLEN ${ENTRIES / 10} * field ${VALUE}`, pendingStream),
  pipelined('xadd-idmp', 'xcfgset', `XADD s IDMP producer ${RANDOM} * field ${VALUE}`, emptyStream),
  pipelined('xadd-idmpauto', 'xcfgset', `XADD s IDMPAUTO producer * id ${RANDOM} field ${VALUE}`, emptyStream),
  pipelined('xidmprecord', 'xidmprecord', `XIDMPRECORD s producer ${RANDOM} ${FIRST_ID}`, pendingStream),
  pipelined('xcfgset', 'xcfgset', 'XCFGSET s IDMP-MAXSIZE 500', ({ connection }) =>
    connection.call('XADD', 's', '*', 'f', 'v'),
  ),
];
