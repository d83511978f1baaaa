import type { LoadCase, Target } from '../case.ts';
import { benchmark, fill, RANDOM, VALUE } from '../load.ts';
import { fillStrings } from './strings.ts';

const KEY = `key:${RANDOM}`;
const FIELD = `field:${RANDOM}`;
const NO_DIGEST = '0'.repeat(16);
const ELEMENTS = 100_000;
const PIPELINED = { requests: 500_000, pipeline: 16 };
const HEAVY = { requests: 50_000, pipeline: 16 };

function pipelined(
  name: string,
  needs: string,
  line: string,
  prepare?: LoadCase['prepare'],
  options = PIPELINED,
): LoadCase {
  return { name: `${name}-p16`, needs, prepare, load: benchmark(line.split(' '), options) };
}

const fillBitmaps = ({ connection }: Target): Promise<unknown> =>
  connection.call('MSET', 'a', VALUE.repeat(64), 'b', 'b'.repeat(VALUE.length * 64));
const fillArray = (target: Target): Promise<unknown> =>
  fill(target, ELEMENTS, (index) => ['ARSET', 'array', index, index]);
const fillSets = (target: Target): Promise<unknown> =>
  fill(target, 20, (index) => ['ZADD', `z${index % 2}`, index, index % 15]);

/** Commands that Redis 7 lacks. Where only an option is new, a case needs a command of the same release. */
export const redis8Cases: LoadCase[] = [
  pipelined('msetex', 'msetex', `MSETEX 2 ${KEY} ${VALUE} ${KEY} ${VALUE} EX 1000`, fillStrings),
  pipelined('digest', 'digest', `DIGEST ${KEY}`, fillStrings),
  pipelined('digest-long', 'digest', 'DIGEST a', fillBitmaps, HEAVY),
  pipelined('set-ifdne', 'digest', `SET ${KEY} ${VALUE} IFDNE ${NO_DIGEST}`, fillStrings),
  pipelined('delex-ifdeq', 'digest', `DELEX ${KEY} IFDEQ ${NO_DIGEST}`, fillStrings),
  pipelined('hsetex', 'hsetex', `HSETEX hash EX 1000 FIELDS 1 ${FIELD} ${VALUE}`),
  pipelined('bitop-diff', 'xdelex', 'BITOP DIFF to a b', fillBitmaps, HEAVY),
  pipelined('bitop-one', 'xdelex', 'BITOP ONE to a b', fillBitmaps, HEAVY),
  pipelined('increx', 'increx', `INCREX counter:${RANDOM} UBOUND 100 EX 1000 ENX`),
  pipelined('zunion-count', 'increx', 'ZUNION 2 z0 z1 AGGREGATE COUNT', fillSets, HEAVY),
  pipelined('arset', 'arset', `ARSET array ${RANDOM} ${VALUE}`),
  pipelined('arget', 'arget', `ARGET array ${RANDOM}`, fillArray),
  pipelined('arring', 'arring', `ARRING ring 1000 ${VALUE}`),
  pipelined('arscan', 'arscan', 'ARSCAN array 5000 5099', fillArray, HEAVY),
  pipelined('arop', 'arop', 'AROP array 5000 5099 SUM', fillArray, HEAVY),
  pipelined('argrep', 'argrep', 'ARGREP array 5000 5099 MATCH 55', fillArray, HEAVY),
];
