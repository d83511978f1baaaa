import { moduleForm } from '../../../values/module-form.ts';
import type { ValueType } from '../../../values/value-type.ts';
import { COUNTER_BYTES, CountMinSketch } from './count-min-sketch.ts';

export const CountMinType: ValueType<CountMinSketch> = {
  id: 11,
  name: 'CMSk-TYPE',
  eventClass: 'd',
  open: (cell) => new CountMinSketch(cell),
  // | width | depth | total | counters |
  rdb: moduleForm<CountMinSketch>({
    name: 'CMSk-TYPE',
    version: 0,
    save(sketch, out, freezer) {
      for (const count of [sketch.width, sketch.depth, sketch.total]) out.integer(count);
      return out.frozenString(sketch.freeze(freezer)[0]);
    },
    *load(sketch, input) {
      yield () => {
        const [width, depth, total, counters] = [input.count(), input.count(), input.signed(), input.string()];
        input.demand(counters.length > 0 && counters.length === width * depth * COUNTER_BYTES);
        sketch.build(width, depth);
        sketch.overwrite(0, 0, counters);
        sketch.total = total;
      };
    },
  }),
  rewrite: 'RESTORE',
  refusesCopy: () => true,
  toPlain: ({ width, depth, total }) => ({ width, depth, count: total }),
};
