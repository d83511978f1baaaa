import type { Call } from '../../engine/dispatch/call.ts';
import { command } from '../../engine/dispatch/command.ts';
import { firstKey, type KeyFlag, type KeySpec } from '../../engine/dispatch/key-spec.ts';
import type { FeaturePart } from '../../engine/engine.ts';
import { Slice } from '../../protocol/slice.ts';
import { ListType, TAIL } from '../../values/list/list-value.ts';
import { type SortOptions, sortKeysIn, sortOptionsOf } from './options.ts';
import { type Selection, select } from './selection.ts';

const READING_SYNTAX = 'key [BY pattern] [LIMIT offset count] [GET pattern [GET pattern ...]] [ASC | DESC] [ALPHA]';
const EMPTY = new Slice();

function keysAnywhere(...flags: KeyFlag[]): KeySpec {
  return { flags, begin: { type: 'unknown' }, find: { type: 'unknown' } };
}

function runSort(call: Call, mayStore: boolean): void {
  const options = sortOptionsOf(call, mayStore);
  const selection = select(call, options);
  if (options.storeIndex === undefined) replyWithResults(call, selection, options);
  else storeResults(call, selection, options, options.storeIndex);
}

function replyWithResults({ db, reply }: Call, { elements, rows }: Selection, { gets }: SortOptions): void {
  reply.array(rows.length * Math.max(gets.length, 1));
  for (let i = 0; i < rows.length && !reply.overflowed; i++) {
    const element = elements.at(rows[i]);
    if (gets.length === 0) reply.bulk(element);
    for (const pattern of gets) reply.bulkOrNull(pattern.lookUp(db, element));
  }
}

function storeResults(call: Call, { elements, rows }: Selection, { gets }: SortOptions, keyIndex: number): void {
  const { args, db, reply } = call;
  const list = db.draft(ListType);
  for (const row of rows) {
    const element = elements.at(row);
    if (gets.length === 0) list.push(TAIL, element);
    for (const pattern of gets) list.push(TAIL, pattern.lookUp(db, element) ?? EMPTY);
  }
  db.store(args.at(keyIndex), list, 'sortstore');
  // Each stored element counts as a change.
  if (list.length > 1) db.changedUnwatched(list, list.length - 1);
  reply.integer(list.length);
}

const sort = command({
  name: 'sort',
  summary: 'Sort the elements of a list, set or sorted set, and return or store the result.',
  syntax: `${READING_SYNTAX} [STORE destination]`,
  since: '1.0.0',
  arity: -2,
  flags: ['write', 'denyoom'],
  categories: ['set', 'sortedset', 'list', 'dangerous'],
  keys: [firstKey('RO', 'access'), keysAnywhere('RO', 'access'), keysAnywhere('OW', 'update')],
  findKeys: sortKeysIn,
  run: (call) => runSort(call, true),
});

const sortRo = command({
  ...sort,
  name: 'sort_ro',
  summary: 'Return the elements of a list, set or sorted set in sorted order.',
  syntax: READING_SYNTAX,
  since: '7.0.0',
  flags: ['readonly'],
  keys: [firstKey('RO', 'access'), keysAnywhere('RO', 'access')],
  findKeys: (args) => sortKeysIn(args).slice(0, 1),
  run: (call) => runSort(call, false),
});

export const sorting: FeaturePart = {
  install: ({ commands }) => commands.add('generic', [sort, sortRo]),
};
