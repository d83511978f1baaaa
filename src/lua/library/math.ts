import { ArgumentFault, LibraryFault } from '../errors.ts';
import { isNegative } from '../number-text.ts';
import { pow } from '../runtime/operators.ts';
import type { Table } from '../table.ts';
import { NO_VALUES, type Results } from '../values.ts';
import { type Args, intArg, library, type Native, numberArg } from './arguments.ts';

const RADIANS_PER_DEGREE = Math.PI / 180;
const MAX_RANDOM = 2 ** 31 - 1;
const HALF = 2 ** 24;

/** POSIX's lrand48, which Redis uses on every platform so that a seed gives one sequence. */
class Rand48 {
  // The 48 bits of state, in halves whose products a double holds exactly.
  #high = 0;
  #low = 0;

  constructor() {
    this.seed(0x1234abcd);
  }

  seed(seed: number): void {
    this.#high = seed >>> 8;
    this.#low = ((seed & 0xff) << 16) | 0x330e;
  }

  next(): number {
    const low = this.#low * 0xece66d + 0xb;
    this.#high = (this.#high * 0xece66d + this.#low * 0x5de + Math.floor(low / HALF)) % HALF;
    this.#low = low % HALF;
    return (this.#high << 7) | (this.#low >>> 17);
  }
}

export function openMath(): Table {
  const generator = new Rand48();
  const unary =
    (compute: (x: number) => Results): Native =>
    (...args) =>
      compute(numberArg(args, 0));
  const plain = ['acos', 'asin', 'atan', 'cos', 'cosh', 'exp', 'log', 'log10', 'sin', 'sinh', 'tan', 'tanh'] as const;
  const fmod: Native = (...args) => numberArg(args, 0) % numberArg(args, 1);
  return library({
    ...Object.fromEntries(plain.map((name) => [name, unary(Math[name])])),
    // The busiest are spelled out, so that V8 can inline each on its own.
    abs: (...args) => Math.abs(numberArg(args, 0)),
    ceil: (...args) => Math.ceil(numberArg(args, 0)),
    floor: (...args) => Math.floor(numberArg(args, 0)),
    sqrt: (...args) => Math.sqrt(numberArg(args, 0)),
    max: (...args) => extreme(args, 1),
    min: (...args) => extreme(args, -1),
    deg: unary((x) => x / RADIANS_PER_DEGREE),
    rad: unary((x) => x * RADIANS_PER_DEGREE),
    frexp: unary(splitExponent),
    modf: unary(splitFraction),
    fmod,
    mod: fmod,
    atan2: (...args) => Math.atan2(numberArg(args, 0), numberArg(args, 1)),
    pow: (...args) => pow(numberArg(args, 0), numberArg(args, 1)),
    ldexp: (...args) => scale(numberArg(args, 0), intArg(args, 1)),
    random: (...args) => random((generator.next() % MAX_RANDOM) / MAX_RANDOM, args),
    randomseed(...args) {
      generator.seed(intArg(args, 0));
      return NO_VALUES;
    },
  }).assign({ pi: Math.PI, huge: Number.POSITIVE_INFINITY });
}

function extreme(args: Args, sign: number): number {
  let best = numberArg(args, 0);
  for (let i = 1; i < args.length; i++) {
    const candidate = numberArg(args, i);
    if (candidate * sign > best * sign) best = candidate;
  }
  return best;
}

function random(fraction: number, args: Args): number {
  if (args.length === 0) return fraction;
  if (args.length > 2) throw new LibraryFault('wrong number of arguments');
  const low = args.length === 1 ? 1 : intArg(args, 0);
  const high = intArg(args, args.length - 1);
  if (low > high) throw new ArgumentFault(args.length - 1, 'interval is empty');
  return Math.floor(fraction * ((high - low + 1) | 0)) + low;
}

/** `x * 2 ** exponent` in steps, since the power alone may be out of range when the product is not. */
function scale(x: number, exponent: number): number {
  const bounded = Math.max(-3000, Math.min(exponent, 3000));
  const third = Math.trunc(bounded / 3);
  return x * 2 ** third * 2 ** third * 2 ** (bounded - 2 * third);
}

function splitExponent(x: number): Results {
  if (x === 0 || !Number.isFinite(x)) return [x, 0];
  let exponent = Math.floor(Math.log2(Math.abs(x)));
  while (Math.abs(scale(x, -exponent)) >= 1) exponent++;
  return [scale(x, -exponent), exponent];
}

function splitFraction(x: number): Results {
  const whole = Math.trunc(x);
  const zero = isNegative(x) ? -0 : 0;
  return [whole, whole === x ? zero : x - whole];
}
