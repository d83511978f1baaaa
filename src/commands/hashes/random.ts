import { command } from '../../engine/dispatch/command.ts';
import { firstKey } from '../../engine/dispatch/key-spec.ts';
import { SYNTAX_ERROR } from '../../protocol/command-error.ts';
import { HashType } from '../../values/hash/hash.ts';
import { checkPairCount, drawElements, drawSize, randomCountAt } from '../random-elements.ts';

export const hrandfield = command({
  name: 'hrandfield',
  summary: 'Get random fields of a hash. With a negative count they may repeat.',
  syntax: 'key [count [WITHVALUES]]',
  since: '6.2.0',
  arity: -2,
  flags: ['readonly'],
  tips: ['nondeterministic_output'],
  keys: firstKey('RO', 'access'),
  run(call) {
    const { args, db, reply } = call;
    const count = args.count > 2 ? randomCountAt(args, 2) : undefined;
    const withValues = args.count > 3;
    if (args.count > 4 || (withValues && !args.is(3, 'withvalues'))) throw SYNTAX_ERROR;
    if (withValues) checkPairCount(args, 2);
    const hash = db.read(args.at(1), HashType);
    if (hash) db.fieldExpiry.purge(hash);
    if (!hash || hash.isSpent) return count === undefined ? reply.null() : reply.array(0);
    if (count === undefined) return reply.bulk(hash.fieldAt(hash.randomPlace()));

    if (withValues) reply.pairs(drawSize(call, hash, count));
    else reply.array(drawSize(call, hash, count));
    drawElements(call, hash, count, (place) => {
      if (withValues) reply.pair();
      reply.bulk(hash.fieldAt(place));
      if (withValues) reply.bulk(hash.valueAt(place));
    });
  },
});
