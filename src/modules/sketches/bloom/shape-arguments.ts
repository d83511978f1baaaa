import type { Args } from '../../../protocol/args.ts';
import { CommandError, SYNTAX_ERROR, wrongArity } from '../../../protocol/command-error.ts';
import type { BloomShape } from './chain.ts';

export const DEFAULT_SHAPE: BloomShape = { errorRate: 0.01, capacity: 100, expansion: 2 };

const MAX_CAPACITY = 2 ** 30;
const MAX_EXPANSION = 32_768;

export interface InsertOptions {
  readonly shape: BloomShape;
  readonly mayCreate: boolean;
  readonly firstItem: number;
}

/** Reads BF.RESERVE's arguments. */
export function reservedShapeOf(args: Args): BloomShape {
  const errorRate = errorRateAt(args, 2);
  const capacity = capacityAt(args, 3);
  let expansion: number | undefined;
  let isScaling = true;
  for (let i = 4; i < args.count; i++) {
    if (args.is(i, 'nonscaling')) isScaling = false;
    else if (!args.is(i, 'expansion')) throw SYNTAX_ERROR;
    else if (++i === args.count) throw new CommandError('ERR no expansion');
    else expansion = expansionAt(args, i);
  }
  if (!isScaling && expansion) throw new CommandError('ERR nonscaling filters cannot expand');
  return { errorRate, capacity, expansion: isScaling ? (expansion ?? DEFAULT_SHAPE.expansion) : 0 };
}

/** Reads BF.INSERT's arguments. */
export function insertOptionsOf(args: Args): InsertOptions {
  let { errorRate, capacity, expansion } = DEFAULT_SHAPE;
  let isScaling = true;
  let mayCreate = true;
  let i = 2;
  for (; i + 1 < args.count && !args.is(i, 'items'); i++) {
    if (args.is(i, 'error')) errorRate = errorRateAt(args, ++i);
    else if (args.is(i, 'capacity')) capacity = capacityAt(args, ++i);
    else if (args.is(i, 'expansion')) expansion = expansionAt(args, ++i);
    else if (args.is(i, 'nonscaling')) isScaling = false;
    else if (args.is(i, 'nocreate')) mayCreate = false;
    else throw new CommandError('ERR unknown argument received');
  }
  if (i + 1 >= args.count) throw wrongArity('bf.insert');
  return { shape: { errorRate, capacity, expansion: isScaling ? expansion : 0 }, mayCreate, firstItem: i + 1 };
}

function errorRateAt(args: Args, index: number): number {
  const rate = args.double(index, new CommandError('ERR bad error rate'));
  if (rate <= 0 || rate >= 1) throw new CommandError('ERR error rate must be in the range (0.000000, 1.000000)');
  return rate;
}

function capacityAt(args: Args, index: number): number {
  return boundedAt(args, index, 'capacity', 1, MAX_CAPACITY);
}

function expansionAt(args: Args, index: number): number {
  return boundedAt(args, index, 'expansion', 0, MAX_EXPANSION);
}

function boundedAt(args: Args, index: number, name: string, min: number, max: number): number {
  const value = args.integer(index, new CommandError(`ERR bad ${name}`));
  if (value < min || value > max) throw new CommandError(`ERR ${name} must be in the range [${min}, ${max}]`);
  return value;
}
