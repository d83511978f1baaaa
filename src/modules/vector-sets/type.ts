import { moduleForm } from '../../values/module-form.ts';
import type { Plain, ValueType } from '../../values/value-type.ts';
import { load } from './loading.ts';
import { restore } from './quantization.ts';
import { save } from './saving.ts';
import { VectorSet } from './vector-set.ts';

export const VectorSetType: ValueType<VectorSet> = {
  id: 16,
  name: 'vectorset',
  eventClass: 'd',
  open: (cell) => new VectorSet(cell),
  rdb: moduleForm<VectorSet>({ name: 'vectorset', version: 0, save, load }),
  // VADD would quantize each vector a second time, and build the graph again.
  rewrite: 'RESTORE',
  refusesCopy: () => true,
  toPlain(set, text) {
    const { elements, shape } = set;
    const entries: [name: string, value: Plain][] = [];
    for (let element = elements.seek(); element; element = elements.next(element)) {
      const vector = restore(shape.quantization, set.quantizedOf(element), shape.dimensions);
      const attributes = elements.attributesOf(element);
      entries.push([
        text(elements.nameOf(element)),
        attributes ? { vector, attributes: text(attributes) } : { vector },
      ]);
    }
    return Object.fromEntries(entries);
  },
};
