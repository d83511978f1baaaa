import { command } from '../../../engine/dispatch/command.ts';
import { firstKey } from '../../../engine/dispatch/key-spec.ts';
import type { Args } from '../../../protocol/args.ts';
import { CommandError, wrongArity } from '../../../protocol/command-error.ts';
import type { Slice } from '../../../protocol/slice.ts';
import { MAX_DIMENSIONS, MAX_M, MIN_M, type Shape } from '../layout.ts';
import { fillMatrix, MAX_MATRIX_ENTRIES, project } from '../projection.ts';
import { BYTES, QUANTIZATIONS, quantize } from '../quantization.ts';
import { VectorSetType } from '../type.ts';
import { checkFinite, dimensionMismatch, efAt, INVALID_VECTOR, projectionMismatch, vectorAt } from './arguments.ts';

const INVALID_OPTION = new CommandError('ERR invalid option after element');
const INVALID_M = new CommandError('ERR invalid M');
const OTHER_QUANTIZATION = new CommandError('ERR asked quantization mismatch with existing vector set');
const OTHER_M = new CommandError('ERR asked M value mismatch with existing vector set');
const NO_PROJECTION = new CommandError('ERR cannot add projection to existing set without projection');
const HUGE_MATRIX = new CommandError(`ERR the matrix for REDUCE would have more than ${MAX_MATRIX_ENTRIES} entries`);

const DEFAULT_M = 16;
const DEFAULT_EF = 200;

interface Addition {
  /** Every VADD repeats it. */
  readonly shape: Shape;
  readonly vector: Float32Array;
  readonly name: Slice;
  readonly ef: number;
  readonly attributes: Slice | undefined;
}

function parseAddition(args: Args): Addition {
  const reduced = args.is(2, 'reduce') ? args.integerIn(3, 1, MAX_DIMENSIONS, INVALID_VECTOR) : 0;
  const [vector, nameIndex] = vectorAt(args, reduced ? 4 : 2);
  if (reduced > vector.length) throw INVALID_VECTOR;
  if (nameIndex === args.count) throw wrongArity('vadd');
  let [quantization, m, ef] = [BYTES, DEFAULT_M, DEFAULT_EF];
  let attributes: Slice | undefined;
  for (let i = nameIndex + 1; i < args.count; i++) {
    const hasValue = i + 1 < args.count;
    const named = QUANTIZATIONS.find(({ keyword }) => args.is(i, keyword));
    if (named) quantization = named;
    else if (hasValue && args.is(i, 'ef')) ef = efAt(args, ++i);
    else if (hasValue && args.is(i, 'm')) m = args.integerIn(++i, MIN_M, MAX_M, INVALID_M);
    else if (hasValue && args.is(i, 'setattr')) attributes = args.at(++i);
    else if (!args.is(i, 'cas')) throw INVALID_OPTION;
  }
  const shape = { quantization, m, dimensions: reduced || vector.length, inputDimensions: reduced && vector.length };
  return { shape, vector, name: args.at(nameIndex), ef, attributes };
}

function checkSameShape(asked: Shape, own: Shape): void {
  if (asked.quantization !== own.quantization) throw OTHER_QUANTIZATION;
  if (asked.m !== own.m) throw OTHER_M;
  if (asked.inputDimensions > 0 && own.inputDimensions === 0) throw NO_PROJECTION;
  if (asked.dimensions !== own.dimensions || (asked.inputDimensions === 0 && own.inputDimensions > 0))
    throw dimensionMismatch(asked.inputDimensions || asked.dimensions, own.dimensions);
  if (asked.inputDimensions !== own.inputDimensions)
    throw projectionMismatch(asked.inputDimensions, own.inputDimensions);
}

// As in Redis, none of these raises a keyspace event.

export const vadd = command({
  name: 'vadd',
  summary: 'Add an element to a vector set, or give it another vector.',
  syntax:
    'key [REDUCE dim] <FP32 blob | VALUES num value [value ...]> element [CAS] [NOQUANT | Q8 | BIN] [EF effort] [SETATTR attributes] [M numlinks]',
  since: '8.0.0',
  arity: -5,
  flags: ['write', 'denyoom'],
  keys: firstKey('RW', 'update'),
  run({ args, client, db, reply }) {
    const { shape, vector, name, ef, attributes } = parseAddition(args);
    // Redis has neither of these limits, and may be the master.
    if (!client.mustBeObeyed) checkFinite(vector);
    const set = db.editOrCreate(args.at(1), VectorSetType);
    if (db.isNew(set)) {
      if (shape.dimensions * shape.inputDimensions > MAX_MATRIX_ENTRIES && !client.mustBeObeyed) throw HUGE_MATRIX;
      set.setShape(shape);
      if (set.matrix) fillMatrix(set.matrix, shape.inputDimensions);
    }
    checkSameShape(shape, set.shape);
    const { matrix } = set;
    const isNew = set.add(
      name,
      quantize(shape.quantization, matrix ? project(matrix, vector) : vector),
      ef,
      attributes,
    );
    db.changedWithoutEvent(set);
    reply.boolean(isNew);
  },
});

export const vrem = command({
  name: 'vrem',
  summary: 'Remove an element from a vector set.',
  syntax: 'key element',
  since: '8.0.0',
  arity: 3,
  flags: ['write'],
  keys: firstKey('RW', 'delete'),
  run({ args, db, reply }) {
    const set = db.edit(args.at(1), VectorSetType);
    const element = set?.elements.find(args.at(2));
    if (!set || !element) return reply.boolean(false);
    set.delete(element);
    db.changedWithoutEvent(set);
    reply.boolean(true);
  },
});

export const vsetattr = command({
  name: 'vsetattr',
  summary: "Set the attributes of a vector set's element, or remove them with an empty string.",
  syntax: 'key element attributes',
  since: '8.0.0',
  arity: 4,
  flags: ['write', 'fast'],
  keys: firstKey('RW', 'update'),
  run({ args, db, reply }) {
    const set = db.edit(args.at(1), VectorSetType);
    const element = set?.elements.find(args.at(2));
    if (!set || !element) return reply.boolean(false);
    set.elements.setAttributes(element, args.at(3));
    db.changedWithoutEvent(set);
    reply.boolean(true);
  },
});
