import type { Args } from '../../../protocol/args.ts';
import { CommandError, SYNTAX_ERROR, wrongArity } from '../../../protocol/command-error.ts';
import { BAD_CAPACITY, UNKNOWN_ARGUMENT } from '../filters.ts';
import { MAX_BUCKET_SIZE, MAX_CAPACITY, MAX_EXPANSION, MAX_ITERATIONS } from '../settings.ts';
import type { CuckooShape } from './layout.ts';

export interface InsertOptions {
  readonly shape: CuckooShape;
  readonly mayCreate: boolean;
  readonly firstItem: number;
}

/** Reads CF.RESERVE's arguments. */
export function reservedShapeOf(args: Args, defaults: CuckooShape): CuckooShape {
  if (args.count % 2 === 0) throw wrongArity('cf.reserve');
  const capacity = args.integer(2, BAD_CAPACITY);
  let { bucketSize, maxIterations, expansion } = defaults;
  for (let i = 3; i < args.count; i += 2) {
    if (args.is(i, 'bucketsize')) bucketSize = boundedAt(args, i + 1, 'BUCKETSIZE', 1, MAX_BUCKET_SIZE);
    else if (args.is(i, 'maxiterations')) maxIterations = boundedAt(args, i + 1, 'MAXITERATIONS', 1, MAX_ITERATIONS);
    else if (args.is(i, 'expansion')) expansion = boundedAt(args, i + 1, 'EXPANSION', 0, MAX_EXPANSION);
    else throw SYNTAX_ERROR;
  }
  if (capacity < 2 * bucketSize || capacity > MAX_CAPACITY)
    throw new CommandError(`Capacity must be in the range [2 * BUCKETSIZE, ${MAX_CAPACITY}]`);
  return { capacity, bucketSize, maxIterations, expansion };
}

/** Reads the arguments of CF.INSERT or CF.INSERTNX. */
export function insertOptionsOf(args: Args, defaults: CuckooShape, minCapacity: number): InsertOptions {
  let { capacity } = defaults;
  let mayCreate = true;
  let i = 2;
  for (; i + 1 < args.count && !args.is(i, 'items'); i++) {
    if (args.is(i, 'capacity')) {
      capacity = args.integer(++i, BAD_CAPACITY);
      if (capacity < minCapacity || capacity > MAX_CAPACITY)
        throw new CommandError(`Capacity must be in the range [cf-bucket-size * 2, ${MAX_CAPACITY}]`);
    } else if (args.is(i, 'nocreate')) mayCreate = false;
    else throw UNKNOWN_ARGUMENT;
  }
  if (i + 1 >= args.count) throw wrongArity(args.keyword(0));
  return { shape: { ...defaults, capacity }, mayCreate, firstItem: i + 1 };
}

function boundedAt(args: Args, index: number, name: string, min: number, max: number): number {
  const value = args.integer(index, new CommandError(`Couldn't parse ${name}`));
  if (value < min || value > max) throw new CommandError(`${name}: value must be in the range [${min}, ${max}]`);
  return value;
}
