import type { Args } from '../../../protocol/args.ts';
import { CommandError } from '../../../protocol/command-error.ts';
import { MAX_DIMENSIONS } from '../layout.ts';

export const INVALID_VECTOR = new CommandError('ERR invalid vector specification');
const INVALID_EF = new CommandError('ERR invalid EF');
const NOT_FINITE = new CommandError('ERR invalid vector specification: a component is not a finite 32-bit float');

const MAX_EF = 1_000_000;

/** Reads `FP32 blob` or `VALUES count value ...`, and returns the vector and the index of the argument after it. */
export function vectorAt(args: Args, index: number): [vector: Float32Array, next: number] {
  if (index + 1 >= args.count) throw INVALID_VECTOR;
  if (args.is(index, 'fp32')) {
    const { block, start, length } = args.at(index + 1);
    if (length === 0 || length % 4 !== 0 || length > 4 * MAX_DIMENSIONS) throw INVALID_VECTOR;
    const vector = new Float32Array(length / 4);
    for (let i = 0; i < vector.length; i++) vector[i] = block.view.getFloat32(start + 4 * i, true);
    return [vector, index + 2];
  }
  if (!args.is(index, 'values')) throw INVALID_VECTOR;
  const first = index + 2;
  const vector = new Float32Array(
    args.integerIn(index + 1, 1, Math.min(MAX_DIMENSIONS, args.count - first), INVALID_VECTOR),
  );
  for (let i = 0; i < vector.length; i++) vector[i] = args.double(first + i, INVALID_VECTOR);
  return [vector, first + vector.length];
}

/** Such a vector has no distance to any other. */
export function checkFinite(vector: Float32Array): void {
  for (let i = 0; i < vector.length; i++) if (!Number.isFinite(vector[i])) throw NOT_FINITE;
}

export function dimensionMismatch(given: number, expected: number): CommandError {
  return new CommandError(`ERR Vector dimension mismatch - got ${given} but set has ${expected}`);
}

export function projectionMismatch(given: number, expected: number): CommandError {
  return new CommandError(
    `ERR Input dimension mismatch for projection - got ${given} but projection expects ${expected}`,
  );
}

export function efAt(args: Args, index: number): number {
  return args.integerIn(index, 1, MAX_EF, INVALID_EF);
}
