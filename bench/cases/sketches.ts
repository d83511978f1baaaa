import type { LoadCase } from '../case.ts';
import { RANDOM } from '../load.ts';
import { pipelined } from './redis-8.ts';

const ITEM = `item:${RANDOM}`;
/** Items of two random parts are nearly all new, which is the most work for a filter. */
const NEW_ITEM = `${RANDOM}:${RANDOM}`;

/** Each round gets a fresh sketch. */
function adding(name: string, creation: string, line: string): LoadCase {
  const [needs, ...shape] = creation.split(' ');
  return {
    ...pipelined(name, needs.toLowerCase(), line),
    async refill({ connection }) {
      await connection.call('DEL', 'sketch');
      await connection.call(needs, ...shape);
    },
  };
}

export const sketchCases: LoadCase[] = [
  adding('bf-add', 'BF.RESERVE sketch 0.01 1000000', `BF.ADD sketch ${NEW_ITEM}`),
  adding('bf-add-growing', 'BF.ADD sketch first', `BF.ADD sketch ${NEW_ITEM}`),
  adding('cf-add', 'CF.RESERVE sketch 1000000', `CF.ADD sketch ${NEW_ITEM}`),
  adding('cms-incrby', 'CMS.INITBYPROB sketch 0.001 0.01', `CMS.INCRBY sketch ${ITEM} 1`),
  adding('topk-add', 'TOPK.RESERVE sketch 50 2000 7 0.925', `TOPK.ADD sketch ${ITEM}`),
  adding('tdigest-add', 'TDIGEST.CREATE sketch', `TDIGEST.ADD sketch ${RANDOM}`),
];
