// How the elements of each type of collection are added, changed and deleted.
import { shown } from '../text.ts';
import type { FieldSpec } from '../widgets/bytes-field.tsx';
import type { Check } from './edit.ts';
import type { EditForm } from './edit-dialog.tsx';

/** An element is given as the cells of its row. */
export interface ElementForms {
  readonly add: EditForm;
  edit?(element: readonly string[]): EditForm;
  remove(element: readonly string[]): EditForm;
}

const line = (label: string, value?: string): FieldSpec => ({ label, value, kind: 'line' });
const lines = (label: string, value?: string): FieldSpec => ({ label, value, kind: 'lines' });
const number = (label: string, value?: string): FieldSpec => ({ label, value, kind: 'number' });

function deletion(noun: string, doomed: string, checks: Check[], ...writes: string[][]): EditForm {
  return { title: `Delete this ${noun}?`, fields: [], doomed, toEdit: () => ({ checks, writes }) };
}

function vacancy(noun: string, read: string[], expected: string | null = null): Check {
  return { read, expected, problem: `That ${noun} exists already.` };
}

export const hashForms: ElementForms = {
  add: {
    title: 'Add field',
    fields: [line('Field'), lines('Value')],
    toEdit: ([field, value]) => ({
      checks: [vacancy('field', ['HEXISTS', field], '0')],
      writes: [['HSET', field, value]],
    }),
  },
  edit: ([field, old]) => ({
    title: `Edit ${shown(field, 60)}`,
    fields: [lines('Value', old)],
    toEdit: ([value]) => ({ checks: [{ read: ['HGET', field], expected: old }], writes: [['HSET', field, value]] }),
  }),
  remove: ([field, old]) => deletion('field', field, [{ read: ['HGET', field], expected: old }], ['HDEL', field]),
};

export const listForms: ElementForms = {
  add: {
    title: 'Append item',
    fields: [lines('Value')],
    toEdit: ([value]) => ({ checks: [], writes: [['RPUSH', value]] }),
  },
  edit: ([index, old]) => ({
    title: `Edit item ${index}`,
    fields: [lines('Value', old)],
    toEdit: ([value]) => ({ checks: [{ read: ['LINDEX', index], expected: old }], writes: [['LSET', index, value]] }),
  }),
  remove([index, old]) {
    // No command deletes by index, and an equal item may come earlier. So the item is first made unique.
    const mark = `deleted-${crypto.getRandomValues(new Uint32Array(4)).join('-')}`;
    return deletion(
      'item',
      old,
      [{ read: ['LINDEX', index], expected: old }],
      ['LSET', index, mark],
      ['LREM', '1', mark],
    );
  },
};

export const setForms: ElementForms = {
  add: {
    title: 'Add member',
    fields: [lines('Member')],
    toEdit: ([member]) => ({ checks: [vacancy('member', ['SISMEMBER', member], '0')], writes: [['SADD', member]] }),
  },
  edit: ([old]) => ({
    title: 'Edit member',
    fields: [lines('Member', old)],
    toEdit([member]) {
      const isThere = {
        read: ['SISMEMBER', old],
        expected: '1',
        problem: 'The member has been removed since you opened it.',
      };
      if (member === old) return { checks: [isThere], writes: [] };
      return {
        checks: [isThere, vacancy('member', ['SISMEMBER', member], '0')],
        writes: [
          ['SADD', member],
          ['SREM', old],
        ],
      };
    },
  }),
  remove: ([member]) => deletion('member', member, [], ['SREM', member]),
};

export const sortedSetForms: ElementForms = {
  add: {
    title: 'Add member',
    fields: [line('Member'), number('Score', '0')],
    toEdit: ([member, score]) => ({
      checks: [vacancy('member', ['ZSCORE', member])],
      writes: [['ZADD', score.trim(), member]],
    }),
  },
  edit: ([old, oldScore]) => ({
    title: 'Edit member',
    fields: [number('Score', oldScore), line('Member', old)],
    toEdit([score, member]) {
      const [check, write] = [{ read: ['ZSCORE', old], expected: oldScore }, ['ZADD', score.trim(), member]];
      if (member === old) return { checks: [check], writes: [write] };
      return { checks: [check, vacancy('member', ['ZSCORE', member])], writes: [write, ['ZREM', old]] };
    },
  }),
  remove: ([member, score]) =>
    deletion('member', member, [{ read: ['ZSCORE', member], expected: score }], ['ZREM', member]),
};

export const arrayForms: ElementForms = {
  add: {
    title: 'Add element',
    fields: [number('Index', '0'), lines('Value')],
    toEdit: ([index, value]) => ({
      checks: [vacancy('index', ['ARGET', index.trim()])],
      writes: [['ARSET', index.trim(), value]],
    }),
  },
  edit: ([index, old]) => ({
    title: `Edit element ${index}`,
    fields: [lines('Value', old)],
    toEdit: ([value]) => ({ checks: [{ read: ['ARGET', index], expected: old }], writes: [['ARSET', index, value]] }),
  }),
  remove: ([index, old]) => deletion('element', old, [{ read: ['ARGET', index], expected: old }], ['ARDEL', index]),
};

export const streamForms: ElementForms = {
  add: {
    title: 'Add entry',
    fields: [line('Field'), lines('Value')],
    toEdit: ([field, value]) => ({ checks: [], writes: [['XADD', '*', field, value]] }),
  },
  remove: ([id]) => deletion('entry', id, [], ['XDEL', id]),
};
