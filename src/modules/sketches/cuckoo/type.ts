import type { ModuleOutput } from '../../../codec/module-fields.ts';
import { step } from '../../../codec/steps.ts';
import type { Walk } from '../../../structures/arena/evacuation.ts';
import type { FrozenBytes } from '../../../structures/freezing/freezer.ts';
import { moduleForm } from '../../../values/module-form.ts';
import type { ValueType } from '../../../values/value-type.ts';
import { CuckooFilter } from './cuckoo-filter.ts';
import { bucketCountOf, type CuckooLayout, isSoundLayout, slotCountOf } from './layout.ts';

/** A saved filter is these, and then each layer's bucket count and slots. */
const SAVED_FIELDS = [
  'layerCount',
  'bucketCount',
  'itemCount',
  'deleteCount',
  'bucketSize',
  'maxIterations',
  'expansion',
] as const;

export const CuckooType: ValueType<CuckooFilter> = {
  id: 10,
  name: 'MBbloomCF',
  eventClass: 'd',
  open: (cell) => new CuckooFilter(cell),
  rdb: moduleForm<CuckooFilter>({
    name: 'MBbloomCF',
    version: 4,
    save(filter, out, freezer) {
      const { layout } = filter;
      for (const name of SAVED_FIELDS) out.integer(layout[name]);
      return saveLayers(layout, filter.freeze(freezer), out);
    },
    *load(filter, input) {
      const layout = yield* step(() => {
        const fields = Object.fromEntries(SAVED_FIELDS.map((name) => [name, input.count()]));
        return fields as Record<(typeof SAVED_FIELDS)[number], number>;
      });
      input.demand(isSoundLayout(layout));
      filter.configure(layout);
      for (let index = 0; index < layout.layerCount; index++) {
        yield () => {
          const [bucketCount, slots] = [input.count(), input.string()];
          input.demand(
            bucketCount === bucketCountOf(layout, index) && slots.length === bucketCount * layout.bucketSize,
          );
          filter.addLayer(bucketCount);
          filter.overwrite(index, 0, slots);
        };
      }
    },
  }),
  rewrite: 'RESTORE',
  refusesCopy: () => true,
  toPlain: ({ layout }) => ({ capacity: slotCountOf(layout), items: layout.itemCount }),
};

function* saveLayers(layout: CuckooLayout, layers: readonly FrozenBytes[], out: ModuleOutput): Walk {
  for (const [index, slots] of layers.entries()) {
    out.integer(bucketCountOf(layout, index));
    yield* out.frozenString(slots);
  }
}
