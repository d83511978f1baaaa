import type { ModuleOutput } from '../../../codec/module-fields.ts';
import { RdbError } from '../../../codec/rdb-error.ts';
import { CommandError } from '../../../protocol/command-error.ts';
import type { Walk } from '../../../structures/arena/evacuation.ts';
import type { FrozenBytes } from '../../../structures/freezing/freezer.ts';
import { moduleForm } from '../../../values/module-form.ts';
import { FIRST_MODULE_TYPE_ID, type ValueType } from '../../../values/value-type.ts';
import { BloomFilter } from './bloom-filter.ts';

const MAX_INT32 = 2 ** 31 - 1;

export const BloomType: ValueType<BloomFilter> = {
  id: FIRST_MODULE_TYPE_ID,
  name: 'MBbloom--',
  eventClass: 'd',
  open: (cell) => new BloomFilter(cell),
  // | error rate | first capacity | expansion | item count | the bits of each layer |
  rdb: moduleForm<BloomFilter>({
    name: 'respiteBF',
    version: 0,
    save(filter, out, freezer) {
      const { errorRate, capacity, expansion } = filter.shape;
      out.double(errorRate);
      for (const count of [capacity, expansion, filter.length]) out.integer(count);
      return saveLayers(filter.freezeLayers(freezer), out);
    },
    *load(filter, input) {
      yield () => {
        const shape = {
          errorRate: input.double(),
          capacity: input.count(MAX_INT32),
          expansion: input.count(MAX_INT32),
        };
        const itemCount = input.count();
        input.demand(shape.errorRate > 0 && shape.errorRate < 1 && shape.capacity > 0);
        try {
          filter.reserve(shape, itemCount);
        } catch (error) {
          throw error instanceof CommandError ? new RdbError('Bloom filter of an impossible size') : error;
        }
      };
      for (let index = 0; index < filter.layerCount; index++) {
        yield () => {
          const [bits, layer] = [input.string(), filter.bitsOf(index)];
          input.demand(bits.length === layer.length);
          bits.copyTo(layer.block, layer.start);
        };
      }
    },
  }),
  rewrite: 'RESTORE',
  toPlain: ({ shape, capacity, length }) => ({ errorRate: shape.errorRate, capacity, items: length }),
};

function* saveLayers(layers: readonly FrozenBytes[], out: ModuleOutput): Walk {
  for (const layer of layers) yield* out.frozenString(layer);
}
