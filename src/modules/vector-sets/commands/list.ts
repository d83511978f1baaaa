import { drawElements, drawSize, type Population } from '../../../commands/random-elements.ts';
import { command } from '../../../engine/dispatch/command.ts';
import { firstKey } from '../../../engine/dispatch/key-spec.ts';
import { CommandError, wrongArity } from '../../../protocol/command-error.ts';
import { Slice } from '../../../protocol/slice.ts';
import { VectorSetType } from '../type.ts';

const COUNT_NOT_INTEGER = new CommandError('ERR COUNT value is not an integer');
const INVALID_COUNT = new CommandError('ERR invalid COUNT value');
const REVERSED_ENDS = new CommandError("ERR '-' can only be used as first argument, '+' only as second");

const EXCLUSIVE = 0x28;
const INCLUSIVE = 0x5b;

/** One end of a range. `-` and `+` have no name. */
interface Bound {
  readonly name: Slice | undefined;
  readonly isInclusive: boolean;
}

function parseBound(text: Slice, which: 'start' | 'end'): Bound {
  if (text.is('-') || text.is('+')) return { name: undefined, isInclusive: true };
  const mark = text.length > 1 ? text.byteAt(0) : 0;
  if (mark !== EXCLUSIVE && mark !== INCLUSIVE) throw new CommandError(`ERR invalid ${which} range format`);
  return { name: new Slice(text.block, text.start + 1, text.end), isInclusive: mark === INCLUSIVE };
}

export const vrange = command({
  name: 'vrange',
  summary: "List a vector set's elements in a range of names.",
  syntax: 'key start end [count]',
  since: '8.4.0',
  arity: -4,
  flags: ['readonly'],
  keys: firstKey('RO', 'access'),
  run({ args, db, reply }) {
    if (args.count > 5) throw wrongArity('vrange');
    const limit = args.count === 5 ? args.integer(4, INVALID_COUNT) : -1;
    const [start, end] = [parseBound(args.at(2), 'start'), parseBound(args.at(3), 'end')];
    if (args.is(2, '+') || args.is(3, '-')) throw REVERSED_ENDS;
    const elements = db.read(args.at(1), VectorSetType)?.elements;
    if (!elements) return reply.array(0);
    const { position } = reply;
    let count = 0;
    let element = elements.seek(start.name, start.isInclusive);
    for (; element && count !== limit; element = elements.next(element), count++) {
      const name = elements.nameOf(element);
      if (end.name && name.compare(end.name) >= (end.isInclusive ? 1 : 0)) break;
      reply.bulk(name);
    }
    reply.array(count, position);
  },
});

export const vrandmember = command({
  name: 'vrandmember',
  summary: 'Get random elements of a vector set: distinct ones, or with a negative count ones that may repeat.',
  syntax: 'key [count]',
  since: '8.0.0',
  arity: -2,
  flags: ['readonly'],
  tips: ['nondeterministic_output'],
  keys: firstKey('RO', 'access'),
  run(call) {
    const { args, db, random, reply } = call;
    if (args.count > 3) throw wrongArity('vrandmember');
    const count = args.count === 3 ? args.integer(2, COUNT_NOT_INTEGER) : undefined;
    const set = db.read(args.at(1), VectorSetType);
    if (!set) return count === undefined ? reply.null() : reply.array(0);
    const { length } = set;
    const nodes: Population = {
      length,
      isSequential: false,
      randomPlace: () => random.below(length),
      forEachPlace(visit) {
        for (let node = 0; node < length; node++) visit(node);
      },
    };
    if (count !== undefined) reply.array(drawSize(call, nodes, count));
    drawElements(call, nodes, count ?? -1, (node) => reply.bulk(set.elements.nameOf(set.elementAt(node))));
  },
});
