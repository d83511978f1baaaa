import type { ModuleInput, ModuleOutput } from '../../../codec/module-fields.ts';
import { type Steps, step } from '../../../codec/steps.ts';
import type { Walk } from '../../../structures/arena/evacuation.ts';
import type { FrozenBytes } from '../../../structures/freezing/freezer.ts';
import { MAX_STRING_BYTES } from '../../../structures/strings/byte-string.ts';
import { moduleForm } from '../../../values/module-form.ts';
import type { ValueType } from '../../../values/value-type.ts';
import { gather } from '../gather.ts';
import { MAX_LOADED_COUNT } from '../sketch.ts';
import { capacityFor } from './centroids.ts';
import type { Summary } from './distribution.ts';
import { DOUBLE_BYTES, TDigest } from './t-digest.ts';

//     | compression | min | max | capacity | centroid count | 0 | compressions so far | total weight | 0.0 |
//     | each mean | each weight |
//
// The zeros are the count and the weight of unmerged centroids, which Redis never saves either.

const DOUBLES_PER_REST = 4096;

export const TDigestType: ValueType<TDigest> = {
  id: 13,
  name: 'TDIS-TYPE',
  eventClass: 'd',
  open: (cell) => new TDigest(cell),
  rdb: moduleForm<TDigest>({
    name: 'TDIS-TYPE',
    version: 0,
    save(digest, out, freezer) {
      const { compression, compressionCount } = digest;
      const { means, min, max, totalWeight } = digest.summary();
      for (const value of [compression, min, max]) out.double(value);
      for (const count of [capacityFor(compression), means.length, 0, compressionCount]) out.integer(count);
      for (const weight of [totalWeight, 0]) out.double(weight);
      return saveDoubles(digest.freeze(freezer), means.length, out);
    },
    *load(digest, input) {
      const { compression, count, compressionCount, ...facts } = yield* step(() => readHeader(input));
      const means = yield* loadDoubles(input, count);
      const weights = yield* loadDoubles(input, count);
      yield () => {
        const summary = { means, weights, ...facts };
        input.demand(isSound(summary));
        digest.build(compression);
        digest.assign(summary);
        digest.compressionCount = compressionCount;
      };
    },
  }),
  rewrite: 'RESTORE',
  refusesCopy: () => true,
  toPlain: ({ compression, length, min, max }) => ({
    compression,
    observations: length,
    ...(length > 0 && { min, max }),
  }),
};

function* saveDoubles(parts: readonly FrozenBytes[], count: number, out: ModuleOutput): Walk {
  for (const part of parts) {
    const { view } = yield* gather(part);
    for (let i = 0; i < count; i++) {
      out.double(view.getFloat64(i * DOUBLE_BYTES, true));
      if ((i + 1) % DOUBLES_PER_REST === 0) yield;
    }
  }
}

type Header = Record<'compression' | 'min' | 'max' | 'count' | 'compressionCount' | 'totalWeight', number>;

function readHeader(input: ModuleInput): Header {
  const [compression, min, max] = [input.double(), input.double(), input.double()];
  const capacity = input.count(MAX_STRING_BYTES / DOUBLE_BYTES);
  const [count, unmergedCount, compressionCount] = [
    input.count(capacity),
    input.count(),
    input.count(MAX_LOADED_COUNT),
  ];
  const [totalWeight, unmergedWeight] = [input.double(), input.double()];
  input.demand(Number.isInteger(compression) && compression > 0 && capacity === capacityFor(compression));
  input.demand(unmergedCount === 0 && unmergedWeight === 0);
  return { compression, min, max, count, compressionCount, totalWeight };
}

/** The count is the input's own claim, so the array grows only as the doubles arrive. */
function* loadDoubles(input: ModuleInput, count: number): Steps<Float64Array> {
  let doubles = new Float64Array(0);
  for (let i = 0; i < count; i++) {
    if (i === doubles.length) {
      const larger = new Float64Array(Math.min(count, 2 * i + DOUBLES_PER_REST));
      larger.set(doubles);
      doubles = larger;
    }
    doubles[i] = yield* step(() => input.double());
  }
  return doubles;
}

function isSound({ means, weights, min, max, totalWeight }: Summary): boolean {
  return (
    Number.isFinite(min) &&
    Number.isFinite(max) &&
    means.every((mean, i) => mean >= (i === 0 ? min : means[i - 1]) && mean <= max) &&
    weights.every((weight) => Number.isInteger(weight) && weight > 0) &&
    totalWeight <= Number.MAX_SAFE_INTEGER &&
    totalWeight === weights.reduce((sum, weight) => sum + weight, 0)
  );
}
