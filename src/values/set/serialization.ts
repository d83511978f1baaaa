import { RdbType } from '../../codec/codes.ts';
import type { RdbInput } from '../../codec/input.ts';
import type { KeyCommands } from '../../codec/key-commands.ts';
import { walkIntset } from '../../codec/packed.ts';
import { demand } from '../../codec/rdb-error.ts';
import { counted, type Steps } from '../../codec/steps.ts';
import { Slice } from '../../protocol/slice.ts';
import type { Walk } from '../../structures/arena/evacuation.ts';
import { NULL } from '../../structures/arena/pointer.ts';
import type { Freezer } from '../../structures/freezing/freezer.ts';
import * as allocationBytes from '../../structures/packs/allocation-bytes.ts';
import * as intset from '../../structures/packs/intset.ts';
import * as leanPack from '../../structures/packs/lean-pack.ts';
import { cellOf } from '../cell.ts';
import type { ReadOnly } from '../read-only.ts';
import type { RdbForm, Writer } from '../value-type.ts';
import type { SetValue } from './set-value.ts';
import { TableEncoding } from './table-encoding.ts';

export const rdb: RdbForm<SetValue> = {
  // Redis 7.0 cannot read a set as a listpack.
  typeOf: (set) => (set.isIntset ? RdbType.intset : RdbType.set),
  save(set, out, freezer) {
    const { arena, pointer } = cellOf(set);
    if (set.isIntset)
      return void out.string(allocationBytes.read(arena, pointer, intset.byteLength(arena, pointer), new Slice()));
    out.length(set.length);
    return writeMembers(set, freezer, (member) => out.string(member));
  },
  loaders: {
    [RdbType.set]: loadMembers,
    [RdbType.setListpack]: (set, input) => [() => loadListpack(set, input)],
    [RdbType.intset]: (set, input) => [() => loadIntset(set, input.string())],
  },
};

export const rewrite: Writer<SetValue, KeyCommands> = (set, out, freezer) =>
  writeMembers(set, freezer, (member) => out.batch('SADD', member));

function writeMembers(set: ReadOnly<SetValue>, freezer: Freezer, write: (member: Slice) => void): Walk | undefined {
  if (freezer.isStill || set.memberTable === NULL) return void set.forEach(write);
  const members = new TableEncoding(cellOf(set).store);
  const member = new Slice();
  return freezer.table(set.memberTable, (entry) => write(members.read(NULL, entry, member)));
}

function add(set: SetValue, member: Slice): void {
  demand(set.add(member), 'duplicate set member');
}

function loadMembers(set: SetValue, input: RdbInput): Steps {
  let expected = 0;
  const loadMember = (): void => {
    const member = input.string();
    if (expected > 0) set.expect(expected, member);
    expected = 0;
    add(set, member);
  };
  return counted(input, loadMember, (count) => {
    expected = count;
  });
}

function loadListpack(set: SetValue, input: RdbInput): void {
  const cell = cellOf(set);
  const { hasher, limits } = cell.store;
  const bytes = input.string();
  const pack = input.pack.open(bytes);
  const fits = pack.count > 0 && pack.count <= limits.setMaxListpackEntries && pack.isCanonical;
  if (fits && input.adoption.isDistinct(hasher, bytes, pack.count, false, limits.setMaxListpackValue)) {
    set.expectListpack();
    cell.exchange(leanPack.fromListpack(cell.arena, bytes));
  } else while (!pack.isAtEnd) add(set, pack.next());
}

function loadIntset(set: SetValue, bytes: Slice): void {
  const cell = cellOf(set);
  if (walkIntset(bytes) <= cell.store.limits.setMaxIntsetEntries)
    return cell.exchange(allocationBytes.create(cell.arena, bytes));
  const digits = new Slice();
  walkIntset(bytes, (member) => add(set, digits.pointAtInteger(member)));
}
