import { command } from '../../engine/dispatch/command.ts';
import { firstKey } from '../../engine/dispatch/key-spec.ts';
import { SYNTAX_ERROR } from '../../protocol/command-error.ts';
import { SortedSetType } from '../../values/sorted-set/sorted-set-value.ts';
import { checkPairCount, drawElements, drawSize, randomCountAt } from '../random-elements.ts';
import { replyMember } from './member-replies.ts';

export const zrandmember = command({
  name: 'zrandmember',
  summary: 'Get random members of a sorted set.',
  syntax: 'key [count [WITHSCORES]]',
  since: '6.2.0',
  arity: -2,
  flags: ['readonly'],
  tips: ['nondeterministic_output'],
  keys: firstKey('RO', 'access'),
  run(call) {
    const { args, db, reply } = call;
    if (args.count === 2) {
      const set = db.read(args.at(1), SortedSetType);
      return reply.bulkOrNull(set?.atPlace(set.randomPlace()).member());
    }
    const count = randomCountAt(args, 2);
    const withScores = args.is(3, 'withscores');
    if (args.count > (withScores ? 4 : 3)) throw SYNTAX_ERROR;
    if (withScores) checkPairCount(args, 2);
    const set = db.read(args.at(1), SortedSetType);
    if (!set) return reply.array(0);
    const size = drawSize(call, set, count);
    if (withScores) reply.pairs(size);
    else reply.array(size);
    drawElements(call, set, count, (place) => replyMember(reply, set.atPlace(place), withScores));
  },
});
