import { command } from '../../engine/dispatch/command.ts';
import { keyAt } from '../../engine/dispatch/key-spec.ts';
import type { Database } from '../../keyspace/database.ts';
import { zeroBytes } from '../../protocol/bytes.ts';
import { CommandError } from '../../protocol/command-error.ts';
import { Slice } from '../../protocol/slice.ts';
import type { Random } from '../../structures/random.ts';
import * as hyperloglog from '../../values/hyperloglog/hyperloglog.ts';
import { REGISTER_COUNT } from '../../values/hyperloglog/observation.ts';
import { StringType, type StringValue } from '../../values/string/string-value.ts';

const NO_SUCH_KEY = new CommandError('ERR The specified key does not exist');
const NOT_SPARSE = new CommandError('ERR HLL encoding is not sparse');

const TESTED_ELEMENTS = 1_000_000;
/** Six times the standard error. */
const TOLERANCE = (6 * 1.04) / Math.sqrt(REGISTER_COUNT);

export const pfdebug = command({
  name: 'pfdebug',
  summary: 'Look inside a HyperLogLog: GETREG, DECODE, ENCODING or TODENSE.',
  syntax: 'subcommand key',
  since: '2.8.9',
  arity: 3,
  flags: ['write', 'denyoom', 'admin'],
  keys: keyAt(2, 'RW', 'access'),
  run({ args, db, reply }) {
    const log = db.edit(args.at(2), StringType);
    if (!log) throw NO_SUCH_KEY;
    hyperloglog.checkHeader(log);
    switch (args.keyword(1)) {
      case 'encoding':
        return reply.status(hyperloglog.isDense(log) ? 'dense' : 'sparse');
      case 'decode':
        if (hyperloglog.isDense(log)) throw NOT_SPARSE;
        return reply.text(hyperloglog.describeSparse(log));
      case 'todense':
        return reply.integer(convertToDense(db, log) ? 1 : 0);
      case 'getreg':
        convertToDense(db, log);
        reply.array(REGISTER_COUNT);
        for (const rank of hyperloglog.ranksOf(log)) reply.integer(rank);
        return;
      default:
        throw new CommandError(`ERR Unknown PFDEBUG subcommand '${args.text(1)}'`);
    }
  },
});

export const pfselftest = command({
  name: 'pfselftest',
  summary: 'Check that both encodings of a HyperLogLog agree, and count well.',
  since: '2.8.9',
  arity: 1,
  flags: ['admin'],
  run({ db, random, reply }) {
    testRegisters(newLog(db), random);
    testEstimates(newLog(db), newLog(db), random);
    reply.ok();
  },
});

/** Returns whether it was sparse. */
function convertToDense(db: Database, log: StringValue): boolean {
  if (hyperloglog.isDense(log)) return false;
  hyperloglog.makeDense(log);
  db.changedUnwatched(log);
  return true;
}

function newLog(db: Database): StringValue {
  const log = db.draft(StringType);
  hyperloglog.initialize(log);
  return log;
}

function testRegisters(log: StringValue, random: Random): void {
  const ranks = Uint8Array.from({ length: REGISTER_COUNT }, () => random.below(64));
  hyperloglog.makeDense(log, ranks);
  const wrong = hyperloglog.ranksOf(log).findIndex((rank, index) => rank !== ranks[index]);
  if (wrong >= 0) throw new CommandError(`ERR TESTFAILED Register ${wrong} does not keep its value`);
}

function testEstimates(sparse: StringValue, dense: StringValue, random: Random): void {
  hyperloglog.makeDense(dense);
  const element = Slice.of(zeroBytes(8));
  element.block.view.setInt32(4, random.int32());
  for (let added = 1, checkAt = 1; added <= TESTED_ELEMENTS; added++) {
    element.block.view.setInt32(0, added);
    hyperloglog.add(sparse, element);
    hyperloglog.add(dense, element);
    if (added < checkAt) continue;
    checkAt *= 10;
    const count = hyperloglog.recount(dense);
    if (count !== hyperloglog.recount(sparse)) throw new CommandError('ERR TESTFAILED dense/sparse disagree');
    const error = Math.abs(Number(count) - added);
    if (error > Math.ceil(TOLERANCE * added) + 1)
      throw new CommandError(`ERR TESTFAILED Too big error. card:${added} abserr:${error}`);
  }
}
