import { RdbType } from '../../codec/codes.ts';
import type { RdbInput } from '../../codec/input.ts';
import type { KeyCommands } from '../../codec/key-commands.ts';
import { inPairs, ziplistElements } from '../../codec/packed.ts';
import { demand } from '../../codec/rdb-error.ts';
import { counted, type Step, type Steps } from '../../codec/steps.ts';
import { parseDouble } from '../../protocol/double.ts';
import { Slice } from '../../protocol/slice.ts';
import type { Walk } from '../../structures/arena/evacuation.ts';
import { NULL } from '../../structures/arena/pointer.ts';
import * as scoredEntry from '../../structures/entries/scored-entry.ts';
import type { Freezer } from '../../structures/freezing/freezer.ts';
import * as leanPack from '../../structures/packs/lean-pack.ts';
import { cellOf } from '../cell.ts';
import type { ReadOnly } from '../read-only.ts';
import type { RdbForm, Writer } from '../value-type.ts';
import type { SortedSetValue } from './sorted-set-value.ts';

/** A score in text has its length in one byte, or one of these in its place. */
const SPECIAL_SCORES: Readonly<Record<number, number>> = { 253: Number.NaN, 254: Infinity, 255: -Infinity };

type MemberWriter = (member: Slice, score: number) => void;

export const rdb: RdbForm<SortedSetValue> = {
  typeOf: (set) => (set.memberTable === NULL ? RdbType.zsetListpack : RdbType.zset),
  save(set, out, freezer) {
    const { arena, pointer } = cellOf(set);
    if (set.memberTable === NULL) return void out.leanPack(arena, pointer);
    out.length(set.length);
    const write: MemberWriter = (member, score) => {
      out.string(member);
      out.double(score);
    };
    if (!freezer.isStill) return writeMembers(set, freezer, write);
    // Highest first, so that Redis always inserts at the head of its skiplist.
    return void set.forEachPlace((place) => write(set.atPlace(place).member(), set.cursor.score()));
  },
  loaders: {
    [RdbType.zset]: (set, input) => members(set, input, () => add(set, input.string(), input.double())),
    [RdbType.zsetWithTextScores]: (set, input) =>
      members(set, input, () => {
        const member = input.string(0);
        const length = input.byte();
        add(set, member, SPECIAL_SCORES[length] ?? parseDouble(input.raw(length, 1)));
      }),
    [RdbType.zsetZiplist]: (set, input) => [
      () => inPairs(ziplistElements(input.string()), (member, score) => add(set, member, parseDouble(score))),
    ],
    [RdbType.zsetListpack]: (set, input) => [() => loadListpack(set, input)],
  },
};

export const rewrite: Writer<SortedSetValue, KeyCommands> = (set, out, freezer) =>
  writeMembers(set, freezer, (member, score) => out.batch('ZADD', out.doubleText.of(score), member));

function writeMembers(set: ReadOnly<SortedSetValue>, freezer: Freezer, write: MemberWriter): Walk | undefined {
  if (set.memberTable === NULL) return void set.forEach(write);
  const { arena } = cellOf(set);
  const member = new Slice();
  return freezer.table(set.memberTable, (entry) =>
    write(scoredEntry.member(arena, entry, member), scoredEntry.score(arena, entry)),
  );
}

function members(set: SortedSetValue, input: RdbInput, each: Step): Steps {
  return counted(input, each, (count) => set.expect(count));
}

function add(set: SortedSetValue, member: Slice, score: number | undefined): void {
  demand(score !== undefined && !Number.isNaN(score), 'score is not a number');
  demand(!set.find(member), 'duplicate sorted set member');
  set.add(member, score);
}

function loadListpack(set: SortedSetValue, input: RdbInput): void {
  const cell = cellOf(set);
  const { hasher, limits } = cell.store;
  const bytes = input.string();
  const pack = input.pack.open(bytes);
  const length = pack.count / 2;
  const fits = Number.isInteger(length) && length > 0 && length <= limits.zsetMaxListpackEntries && pack.isCanonical;
  if (fits && input.adoption.isDistinct(hasher, bytes, length, true) && input.adoption.isSorted(bytes))
    cell.exchange(leanPack.fromListpack(cell.arena, bytes));
  else while (!pack.isAtEnd) add(set, pack.next(0), parseDouble(pack.next(1)));
}
