import type { Feature } from '../../engine/engine.ts';
import { increx } from './bounded-increment.ts';
import { digest } from './comparison.ts';
import { delex, delifeq } from './conditional-delete.ts';
import { decr, decrby, incr, incrby, incrbyfloat } from './counters.ts';
import { get, getdel, getex, mget } from './get.ts';
import { lcs } from './lcs.ts';
import { append, getrange, setrange, strlen, substr } from './ranges.ts';
import { getset, mset, msetex, msetnx, psetex, set, setex, setnx } from './set.ts';

export const stringCommands: Feature = {
  install({ commands }) {
    commands.add('string', [get, getdel, getex, mget, set, setnx, setex, psetex, getset, mset, msetnx, delex, delifeq]);
    commands.add('string', [incr, decr, incrby, decrby, incrbyfloat, append, strlen, setrange, getrange, substr, lcs]);
    commands.add('string', [msetex, increx, digest]);
  },
};
