import { describeValueType } from '../../../test/support/value-type-suite.ts';
import { VectorSetType } from './type.ts';

const OPTIONS = { a: ['NOQUANT'], b: ['BIN'] };

describeValueType({
  type: VectorSetType,
  write(key, random) {
    const name = `e${random.below(90)}`;
    const attributes = random.below(4) ? JSON.stringify({ text: 'x'.repeat(random.below(300)) }) : '';
    const values = Array.from({ length: 6 }, () => random.below(200) - 100);
    const add = ['VADD', key, 'REDUCE', 5, 'VALUES', 6, ...values, name, 'M', 4, ...(OPTIONS[key] ?? [])];
    const writes = [
      add,
      add,
      [...add, 'SETATTR', attributes],
      ['VSETATTR', key, name, attributes],
      ['VREM', key, name],
    ];
    return writes[random.below(writes.length)];
  },
});
