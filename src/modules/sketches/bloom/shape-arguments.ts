import type { Args } from '../../../protocol/args.ts';
import { CommandError, SYNTAX_ERROR, wrongArity } from '../../../protocol/command-error.ts';
import { BAD_CAPACITY, UNKNOWN_ARGUMENT } from '../filters.ts';
import { MAX_CAPACITY, MAX_EXPANSION } from '../settings.ts';
import type { BloomShape } from './layout.ts';

const BAD_ERROR_RATE = new CommandError('Bad error rate');
const BAD_EXPANSION = new CommandError('Bad expansion');

/** What a command says of a new filter. The rest is left to the defaults. */
export type ShapeRequest = { -readonly [Name in keyof BloomShape]?: BloomShape[Name] };

export interface InsertOptions {
  readonly request: ShapeRequest;
  readonly mayCreate: boolean;
  readonly firstItem: number;
}

/** Reads BF.RESERVE's arguments. */
export function reserveRequestOf(args: Args): ShapeRequest {
  const errorRate = args.double(2, new CommandError('ERR bad error rate'));
  if (!isRate(errorRate)) throw new CommandError('ERR error rate must be in the range (0.000000, 1.000000)');
  const request: ShapeRequest = { errorRate, capacity: boundedAt(args, 3, 'capacity', 1, MAX_CAPACITY) };
  for (let i = 4; i < args.count; i++) {
    if (args.is(i, 'nonscaling')) request.isScaling = false;
    else if (!args.is(i, 'expansion')) throw SYNTAX_ERROR;
    else if (++i === args.count) throw new CommandError('ERR no expansion');
    else request.expansion = boundedAt(args, i, 'expansion', 0, MAX_EXPANSION);
  }
  if (request.isScaling === false && request.expansion) throw new CommandError('Nonscaling filters cannot expand');
  return request;
}

/** Reads BF.INSERT's arguments. */
export function insertOptionsOf(args: Args): InsertOptions {
  const request: ShapeRequest = {};
  let mayCreate = true;
  let i = 2;
  for (; i + 1 < args.count && !args.is(i, 'items'); i++) {
    if (args.is(i, 'error')) {
      request.errorRate = args.double(++i, BAD_ERROR_RATE);
      if (!isRate(request.errorRate)) throw BAD_ERROR_RATE;
    } else if (args.is(i, 'capacity')) request.capacity = args.integerIn(++i, 1, MAX_CAPACITY, BAD_CAPACITY);
    else if (args.is(i, 'expansion')) request.expansion = args.integerIn(++i, 0, MAX_EXPANSION, BAD_EXPANSION);
    else if (args.is(i, 'nonscaling')) request.isScaling = false;
    else if (args.is(i, 'nocreate')) mayCreate = false;
    else throw UNKNOWN_ARGUMENT;
  }
  if (i + 1 >= args.count) throw wrongArity('bf.insert');
  return { request, mayCreate, firstItem: i + 1 };
}

export function completeShape(request: ShapeRequest, defaults: BloomShape): BloomShape {
  const shape = { ...defaults, ...request };
  return { ...shape, isScaling: shape.isScaling && shape.expansion > 0 };
}

function isRate(rate: number): boolean {
  return rate > 0 && rate < 1;
}

function boundedAt(args: Args, index: number, name: string, min: number, max: number): number {
  const value = args.integer(index, new CommandError(`ERR bad ${name}`));
  if (value < min || value > max) throw new CommandError(`ERR ${name} must be in the range [${min}, ${max}]`);
  return value;
}
