import type { ModuleOutput } from '../../../codec/module-fields.ts';
import { RdbError } from '../../../codec/rdb-error.ts';
import { step } from '../../../codec/steps.ts';
import type { Walk } from '../../../structures/arena/evacuation.ts';
import type { FrozenBytes } from '../../../structures/freezing/freezer.ts';
import { moduleForm } from '../../../values/module-form.ts';
import type { ValueType } from '../../../values/value-type.ts';
import { BloomFilter } from './bloom-filter.ts';
import { capacityOf, isSoundLayout, type Layer, MAX_LAYERS, shapeOf } from './layout.ts';
import { privateLayout } from './private-format.ts';

// | item count | layer count | options | expansion | and for each layer:
// | capacity | error rate | probe count | bits per item | bit count | its logarithm | bits | item count |
const redisForm = moduleForm<BloomFilter>({
  name: 'MBbloom--',
  version: 4,
  save(filter, out, freezer) {
    const { itemCount, layers, options, expansion } = filter.layout;
    for (const count of [itemCount, layers.length, options, expansion]) out.integer(count);
    return saveLayers(layers, filter.freeze(freezer), out);
  },
  *load(filter, input) {
    const [itemCount, layerCount, options, expansion] = yield* step(() => [
      input.count(),
      input.count(MAX_LAYERS),
      input.count(),
      input.count(2 ** 32 - 1),
    ]);
    filter.configure(options, expansion);
    for (let index = 0; index < layerCount; index++) {
      yield () => {
        const layer = {
          capacity: input.count(),
          errorRate: input.double(),
          probeCount: input.count(),
          bitsPerItem: input.double(),
          bitCount: input.count(),
          bitCountLog: input.count(),
        };
        const bits = input.string();
        filter.addLayer({ ...layer, byteCount: bits.length, itemCount: 0 });
        filter.overwrite(index, 0, bits);
      };
      yield () => filter.countItems(input.count());
    }
    yield () => input.demand(isSoundLayout({ ...filter.layout, itemCount }));
  },
});

// | error rate | first capacity | expansion, or 0 | item count | the bits of each layer |
const privateForm = moduleForm<BloomFilter>({
  name: 'respiteBF',
  version: 0,
  save(filter, out, freezer) {
    const { errorRate, capacity, expansion } = shapeOf(filter.layout);
    out.double(errorRate);
    for (const count of [capacity, expansion, filter.length]) out.integer(count);
    return saveBits(filter.freeze(freezer), out);
  },
  *load(filter, input) {
    const { options, expansion, layers } = yield* step(() => {
      const shape = { errorRate: input.double(), capacity: input.count(), expansion: input.count() };
      const layout = privateLayout({ ...shape, isScaling: shape.expansion > 0 }, input.count());
      if (!layout) throw new RdbError('Bloom filter of an impossible size');
      return layout;
    });
    filter.configure(options, expansion);
    for (const [index, layer] of layers.entries()) {
      yield () => {
        const bits = input.string();
        input.demand(bits.length === layer.byteCount);
        filter.addLayer(layer);
        filter.overwrite(index, 0, bits);
      };
    }
  },
});

export const BloomType: ValueType<BloomFilter> = {
  id: 8,
  name: 'MBbloom--',
  eventClass: 'd',
  open: (cell) => new BloomFilter(cell),
  rdb: {
    ...redisForm,
    save: (filter, out, freezer) => (filter.isPrivate ? privateForm : redisForm).save(filter, out, freezer),
    moduleLoaders: { ...redisForm.moduleLoaders, ...privateForm.moduleLoaders },
  },
  rewrite: 'RESTORE',
  // An AOF of respite 0.1 may copy its filters.
  refusesCopy: (filter) => !filter.isPrivate,
  toPlain: ({ layout, length }) => ({
    errorRate: shapeOf(layout).errorRate,
    capacity: capacityOf(layout),
    items: length,
  }),
};

function* saveLayers(layers: readonly Layer[], bits: readonly FrozenBytes[], out: ModuleOutput): Walk {
  for (const [index, layer] of layers.entries()) {
    out.integer(layer.capacity);
    out.double(layer.errorRate);
    out.integer(layer.probeCount);
    out.double(layer.bitsPerItem);
    out.integer(layer.bitCount);
    out.integer(layer.bitCountLog);
    yield* out.frozenString(bits[index]);
    out.integer(layer.itemCount);
  }
}

function* saveBits(layers: readonly FrozenBytes[], out: ModuleOutput): Walk {
  for (const bits of layers) yield* out.frozenString(bits);
}
