import { RdbType, ValkeyType } from '../../codec/codes.ts';
import type { RdbInput } from '../../codec/input.ts';
import type { KeyCommands } from '../../codec/key-commands.ts';
import { inPairs, ziplistElements, zipmapElements } from '../../codec/packed.ts';
import { demand } from '../../codec/rdb-error.ts';
import { counted, type Step, type Steps, step } from '../../codec/steps.ts';
import type { Int64 } from '../../protocol/integer.ts';
import { Slice } from '../../protocol/slice.ts';
import type { Walk } from '../../structures/arena/evacuation.ts';
import { NULL } from '../../structures/arena/pointer.ts';
import * as fieldEntry from '../../structures/entries/field-entry.ts';
import * as timedHash from '../../structures/entries/timed-hash.ts';
import * as expiryHeap from '../../structures/expiry/expiry-heap.ts';
import type { Freezer } from '../../structures/freezing/freezer.ts';
import * as leanPack from '../../structures/packs/lean-pack.ts';
import { cellOf } from '../cell.ts';
import type { ReadOnly } from '../read-only.ts';
import type { RdbForm, Writer } from '../value-type.ts';
import { contentsOf, type FieldVisitor, isTimed } from './encoding.ts';
import type { Hash } from './hash.ts';

const MAX_FIELD_EXPIRY_MS = 2 ** 48 - 1;
const NO_VALKEY_TTL = -1;

function typeOf(hash: ReadOnly<Hash>): number {
  const isTable = hash.memberTable !== NULL;
  if (!isTimed(cellOf(hash))) return isTable ? RdbType.hash : RdbType.hashListpack;
  // A listpack keeps its room for TTLs after the last has gone, and so cannot go out as it is.
  if (hash.firstExpiryMs === undefined) return RdbType.hash;
  return isTable ? RdbType.timedHash : RdbType.timedHashListpack;
}

// In Redis's forms with TTLs, 0 stands for none. The released ones start with the earliest expiry time.
export const rdb: RdbForm<Hash> = {
  typeOf,
  newestTypeIn: (keys) => (keys.timedHashCount > 0 ? RdbType.timedHashListpack : RdbType.hashListpack),
  save(hash, out, freezer) {
    const cell = cellOf(hash);
    const { firstExpiryMs } = hash;
    if (firstExpiryMs !== undefined) out.int64(firstExpiryMs);
    const rdbType = typeOf(hash);
    if (rdbType === RdbType.hashListpack || rdbType === RdbType.timedHashListpack)
      return void out.leanPack(cell.arena, contentsOf(cell));
    out.length(hash.length);
    return writeFields(hash, freezer, (field, value, expiresAtMs) => {
      if (firstExpiryMs !== undefined) out.length(expiresAtMs === undefined ? 0 : expiresAtMs - firstExpiryMs + 1);
      out.string(field);
      out.string(value);
    });
  },
  forValkey: {
    typeOf: (hash) => (hash.firstExpiryMs === undefined ? typeOf(hash) : ValkeyType.timedHash),
    save(hash, out, freezer) {
      if (hash.firstExpiryMs === undefined) return rdb.save(hash, out, freezer);
      out.length(hash.length);
      return writeFields(hash, freezer, (field, value, expiresAtMs = NO_VALKEY_TTL) => {
        out.string(field);
        out.string(value);
        out.int64(expiresAtMs);
      });
    },
  },
  loaders: {
    [RdbType.hash]: (hash, input) => fields(hash, input, () => add(hash, input.string(0), input.string(1))),
    [RdbType.hashZipmap]: (hash, input) => [() => addPairs(hash, zipmapElements(input.string()))],
    [RdbType.hashZiplist]: (hash, input) => [() => addPairs(hash, ziplistElements(input.string()))],
    [RdbType.hashListpack]: (hash, input) => [() => loadListpack(hash, input)],
    [RdbType.earlyTimedHash]: (hash, input) => timedFields(hash, input, 0),
    [RdbType.earlyTimedHashListpack]: (hash, input) => [() => loadTriples(hash, input)],
    [RdbType.timedHashListpack]: (hash, input) => [() => void input.int64(), () => loadTriples(hash, input)],
    *[RdbType.timedHash](hash, input) {
      yield* timedFields(hash, input, Number(yield* step(() => input.int64())) - 1);
    },
    [ValkeyType.timedHash]: (hash, input) =>
      fields(hash, input, () => {
        const [field, value, timeMs] = [input.string(0), input.string(1), input.int64()];
        add(hash, field, value, timeMs === NO_VALKEY_TTL ? undefined : timeMs);
      }),
  },
};

export const rewrite: Writer<Hash, KeyCommands> = (hash, out, freezer) =>
  writeFields(hash, freezer, (field, value, expiresAtMs) => {
    if (expiresAtMs !== undefined) out.afterBatch(['HPEXPIREAT', out.key, expiresAtMs, 'FIELDS', 1, field]);
    out.batch('HMSET', field, value);
  });

function writeFields(hash: ReadOnly<Hash>, freezer: Freezer, write: FieldVisitor): Walk | undefined {
  if (freezer.isStill || hash.memberTable === NULL) return void hash.forEach(write);
  const cell = cellOf(hash);
  const { arena } = cell;
  const header = isTimed(cell) ? cell.pointer : NULL;
  const [field, value] = [new Slice(), new Slice()];
  return freezer.table(hash.memberTable, (entry) => {
    const expiresAtMs = header === NULL ? undefined : expiryHeap.timeOf(arena, timedHash.heap(arena, header), entry);
    write(fieldEntry.field(arena, entry, field), fieldEntry.value(arena, entry, value), expiresAtMs);
  });
}

function add(hash: Hash, field: Slice, value: Slice, expiresAtMs?: Int64): void {
  demand(hash.set(field, value), 'duplicate hash field');
  if (expiresAtMs === undefined) return;
  demand(expiresAtMs >= 0 && expiresAtMs <= MAX_FIELD_EXPIRY_MS, 'invalid expiry time of a hash field');
  hash.setExpiry(field, Number(expiresAtMs));
}

function addPairs(hash: Hash, elements: readonly Slice[]): void {
  inPairs(elements, (field, value) => add(hash, field, value));
}

function fields(hash: Hash, input: RdbInput, each: Step): Steps {
  return counted(input, each, (count) => hash.expect(count));
}

function timedFields(hash: Hash, input: RdbInput, originMs: number): Steps {
  return fields(hash, input, () => {
    const time = input.length();
    add(hash, input.string(0), input.string(1), time === 0 ? undefined : originMs + time);
  });
}

function loadTriples(hash: Hash, input: RdbInput): void {
  for (const pack = input.pack.open(input.string()); !pack.isAtEnd; )
    add(hash, pack.next(0), pack.next(1), pack.nextInteger() || undefined);
}

function loadListpack(hash: Hash, input: RdbInput): void {
  const cell = cellOf(hash);
  const { hasher, limits } = cell.store;
  const bytes = input.string();
  const pack = input.pack.open(bytes);
  const length = pack.count / 2;
  const fits = Number.isInteger(length) && length > 0 && length <= limits.hashMaxListpackEntries && pack.isCanonical;
  if (fits && input.adoption.isDistinct(hasher, bytes, length, true))
    cell.exchange(leanPack.fromListpack(cell.arena, bytes));
  else while (!pack.isAtEnd) add(hash, pack.next(0), pack.next(1));
}
