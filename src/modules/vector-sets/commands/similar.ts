import type { Call } from '../../../engine/dispatch/call.ts';
import { command } from '../../../engine/dispatch/command.ts';
import { firstKey } from '../../../engine/dispatch/key-spec.ts';
import type { Args } from '../../../protocol/args.ts';
import { CommandError } from '../../../protocol/command-error.ts';
import { INT64_MAX } from '../../../protocol/integer.ts';
import type { ReadOnly } from '../../../values/read-only.ts';
import type { Ranking } from '../../vectors/node-heap.ts';
import type { Element } from '../elements.ts';
import { compileFilter, type Filter } from '../filter/filter.ts';
import { project } from '../projection.ts';
import { quantize } from '../quantization.ts';
import { type Effort, nearest, scoreOf } from '../similarity.ts';
import { VectorSetType } from '../type.ts';
import type { VectorSet } from '../vector-set.ts';
import { checkFinite, dimensionMismatch, efAt, projectionMismatch, vectorAt } from './arguments.ts';

const NO_ELEMENT = new CommandError('ERR element not found in set');
const SYNTAX = new CommandError('ERR syntax error in VSIM command');
const INVALID_COUNT = new CommandError('ERR invalid COUNT');
const INVALID_EPSILON = new CommandError('ERR invalid EPSILON');
const INVALID_FILTER_EF = new CommandError('ERR invalid FILTER-EF');

/** How many nodes a filtered search may follow by default, for each result that is wanted. */
const STEPS_PER_RESULT = 100;

class Options implements Effort {
  count = 10;
  ef = 100;
  epsilon = Infinity;
  isExact = false;
  withScores = false;
  withAttributes = false;
  filter: Filter | undefined;
  filterEf: number | undefined;

  get maxSteps(): number {
    return this.filter && this.filterEf !== 0 ? (this.filterEf ?? this.count * STEPS_PER_RESULT) : Infinity;
  }
}

function parseOptions({ args, heap }: Call, first: number): Options {
  const options = new Options();
  for (let i = first; i < args.count; i++) {
    if (args.is(i, 'withscores')) options.withScores = true;
    else if (args.is(i, 'withattribs')) options.withAttributes = true;
    else if (args.is(i, 'truth')) options.isExact = true;
    else if (args.is(i, 'nothread')) continue;
    else if (i + 1 === args.count) throw SYNTAX;
    else if (args.is(i, 'count')) options.count = args.integerIn(++i, 1, INT64_MAX, INVALID_COUNT);
    else if (args.is(i, 'ef')) options.ef = efAt(args, ++i);
    else if (args.is(i, 'filter')) options.filter = compileFilter(args.at(++i), heap);
    else if (args.is(i, 'filter-ef')) options.filterEf = args.integerIn(++i, 0, INT64_MAX, INVALID_FILTER_EF);
    else if (args.is(i, 'epsilon')) options.epsilon = args.double(++i, INVALID_EPSILON);
    else throw SYNTAX;
    if (options.epsilon <= 0) throw INVALID_EPSILON;
  }
  return options;
}

/** Makes the element or vector that is asked about the target, and returns the index of the first option. */
function aimAtQuery(args: Args, set: ReadOnly<VectorSet>): number {
  if (args.is(2, 'ele')) {
    const element = set.elements.find(args.at(3));
    if (!element) throw NO_ELEMENT;
    set.graph.aimAt(set.nodeOf(element));
    return 4;
  }
  const [vector, next] = vectorAt(args, 2);
  const { matrix, shape } = set;
  const isProjected = matrix && vector.length === shape.inputDimensions;
  if (!isProjected && vector.length !== shape.dimensions)
    throw matrix
      ? projectionMismatch(vector.length, shape.inputDimensions)
      : dimensionMismatch(vector.length, shape.dimensions);
  checkFinite(vector);
  set.aim(quantize(shape.quantization, isProjected ? project(matrix, vector) : vector));
  return next;
}

function replyWithMatches(
  { reply }: Call,
  set: ReadOnly<VectorSet>,
  { nodes, distances }: Ranking,
  options: Options,
): void {
  const { withScores, withAttributes, epsilon } = options;
  let count = 0;
  while (count < nodes.length && 1 - scoreOf(distances[count]) <= epsilon) count++;
  const detailCount = Number(withScores) + Number(withAttributes);
  const isMap = detailCount > 0 && reply.protocol === 3;
  if (isMap) reply.map(count);
  else reply.array(count * (1 + detailCount));
  for (let i = 0; i < count; i++) {
    const element = set.elementAt(nodes[i]);
    reply.bulk(set.elements.nameOf(element));
    if (isMap && detailCount === 2) reply.array(2);
    if (withScores) reply.double(scoreOf(distances[i]));
    if (withAttributes) reply.bulkOrNull(set.elements.attributesOf(element));
  }
}

export const vsim = command({
  name: 'vsim',
  summary: 'Find the elements of a vector set that are most similar to a vector or an element.',
  syntax:
    'key <ELE element | FP32 blob | VALUES num value [value ...]> [WITHSCORES] [WITHATTRIBS] [COUNT count] [EPSILON delta] [EF effort] [FILTER expression] [FILTER-EF effort] [TRUTH] [NOTHREAD]',
  since: '8.0.0',
  arity: -4,
  flags: ['readonly'],
  keys: firstKey('RO', 'access'),
  run(call) {
    const { args, db, reply } = call;
    const set = db.read(args.at(1), VectorSetType);
    if (!set) return reply.array(0);
    const options = parseOptions(call, aimAtQuery(args, set));
    const { filter } = options;
    const { elements, graph } = set;
    const accepts = filter && ((label: number): boolean => filter(elements.attributesOf(label as Element)));
    replyWithMatches(call, set, nearest(graph, options, accepts), options);
  },
});
