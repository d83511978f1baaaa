import type { Call } from '../../engine/dispatch/call.ts';
import { command } from '../../engine/dispatch/command.ts';
import type { Args } from '../../protocol/args.ts';
import { CommandError, SYNTAX_ERROR } from '../../protocol/command-error.ts';
import { addDelta, type Uint64 } from '../../protocol/uint64.ts';
import { IndexRange } from '../../structures/sparse-array/index-range.ts';
import { ArrayType } from '../../values/array/array-value.ts';
import { indexAt, limitAt, replyIndex } from './indexes.ts';
import { PREDICATES, type Predicate, type PredicateKind } from './predicates.ts';
import { READS, replyIndexed } from './read.ts';

const MAX_PREDICATES = 250;
const TOO_MANY_PREDICATES = new CommandError(`ERR too many predicates, maximum is ${MAX_PREDICATES}`);

interface Search {
  readonly matches: Predicate;
  readonly limit: number;
  readonly withValues: boolean;
}

/** Undefined for "+", which stands for the highest index in use. */
function boundAt(args: Args, place: number): Uint64 | undefined {
  if (args.is(place, '+')) return undefined;
  return args.is(place, '-') ? 0 : indexAt(args, place);
}

function searchOf({ args, heap }: Call): Search {
  const wanted: [kind: PredicateKind, place: number][] = [];
  let [needsAll, ignoresCase, withValues, limit] = [false, false, false, Infinity];
  for (let i = 4; i < args.count; i++) {
    const word = args.keyword(i);
    const kind = PREDICATES.get(word);
    const hasValue = i + 1 < args.count;
    if (kind && hasValue) wanted.push([kind, ++i]);
    else if (word === 'limit' && hasValue) limit = limitAt(args, ++i);
    else if (word === 'and' || word === 'or') needsAll = word === 'and';
    else if (word === 'nocase') ignoresCase = true;
    else if (word === 'withvalues') withValues = true;
    else throw SYNTAX_ERROR;
    if (wanted.length > MAX_PREDICATES) throw TOO_MANY_PREDICATES;
  }
  if (wanted.length === 0) throw SYNTAX_ERROR;
  const predicates = wanted.map(([kind, place]) => kind(args.at(place), ignoresCase, heap));
  const matches: Predicate = needsAll
    ? (element) => predicates.every((holds) => holds(element))
    : (element) => predicates.some((holds) => holds(element));
  return { matches, limit, withValues };
}

export const argrep = command({
  ...READS,
  name: 'argrep',
  summary: 'Find the elements of an array that equal, contain or match some text.',
  syntax:
    'key start end <EXACT string | MATCH string | GLOB pattern | RE pattern> [<EXACT string | MATCH string | GLOB pattern | RE pattern> ...] [AND | OR] [LIMIT limit] [WITHVALUES] [NOCASE]',
  arity: -6,
  run(call) {
    const { args, db, reply } = call;
    const from = boundAt(args, 2);
    const to = boundAt(args, 3);
    const { matches, limit, withValues } = searchOf(call);
    const array = db.read(args.at(1), ArrayType);
    if (!array) return reply.array(0);
    const last = addDelta(array.span, -1);
    const { position } = reply;
    let count = 0;
    array.visit(new IndexRange(from ?? last, to ?? last), (element, index) => {
      if (!matches(element)) return true;
      if (withValues) replyIndexed(reply, index, element);
      else replyIndex(reply, index);
      return ++count < limit && !reply.overflowed;
    });
    reply.array(count, position);
  },
});
