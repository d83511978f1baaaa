import type { Call } from '../../engine/dispatch/call.ts';
import { command } from '../../engine/dispatch/command.ts';
import { firstKey, type KeyReference } from '../../engine/dispatch/key-spec.ts';
import type { Args } from '../../protocol/args.ts';
import { CommandError, SYNTAX_ERROR } from '../../protocol/command-error.ts';
import { type Int64, parseInt64, toInt64 } from '../../protocol/integer.ts';
import { Slice } from '../../protocol/slice.ts';
import { type BitField, fitted, type Overflow, readField, writeField } from '../../values/bitmap/bit-field.ts';
import { bytesThrough } from '../../values/bitmap/bits.ts';
import { StringType } from '../../values/string/string-value.ts';
import { bitOffsetAt } from './bit-offset.ts';

interface Operation extends BitField {
  readonly action: 'get' | 'set' | 'incrby';
  readonly operand: bigint;
  readonly overflow: Overflow;
}

const ACTIONS = ['get', 'set', 'incrby'] as const;
const OVERFLOWS: readonly Overflow[] = ['wrap', 'sat', 'fail'];
const BAD_TYPE = new CommandError(
  'ERR Invalid bitfield type. Use something like i16 u8. Note that u64 is not supported but i64 is.',
);
const SIGNED = 0x69;
const UNSIGNED = 0x75;
const OPERATION_HEAP_BYTES = 128;
const EMPTY = new Slice();

function widthOf(type: Slice): number {
  const sign = type.length > 0 ? type.byteAt(0) : 0;
  if (sign !== SIGNED && sign !== UNSIGNED) throw BAD_TYPE;
  const width = Number(parseInt64(new Slice(type.block, type.start + 1, type.end)) ?? 0);
  if (width < 1 || width > (sign === SIGNED ? 64 : 63)) throw BAD_TYPE;
  return width;
}

function operationsOf(call: Call): Operation[] {
  const { args } = call;
  const operations: Operation[] = [];
  let overflow: Overflow | undefined = 'wrap';
  for (let i = 2; i < args.count; ) {
    if (args.is(i, 'overflow') && i + 1 < args.count) {
      overflow = OVERFLOWS.find((keyword) => args.is(i + 1, keyword));
      if (!overflow) throw new CommandError('ERR Invalid OVERFLOW type specified');
      i += 2;
      continue;
    }
    const action = ACTIONS.find((keyword) => args.is(i, keyword));
    const next = i + (action === 'get' ? 3 : 4);
    if (!action || next > args.count) throw SYNTAX_ERROR;
    const width = widthOf(args.at(i + 1));
    const isSigned = args.at(i + 1).byteAt(0) === SIGNED;
    const offset = bitOffsetAt(call, i + 2, width);
    const operand = action === 'get' ? 0n : BigInt(args.int64(i + 3));
    call.heap.borrow(OPERATION_HEAP_BYTES);
    operations.push({ action, offset, width, isSigned, operand, overflow });
    i = next;
  }
  return operations;
}

/** How long the string must be for every write. 0 if there is none. */
function lengthToWrite(operations: readonly Operation[]): number {
  let length = 0;
  for (const { action, offset, width } of operations)
    if (action !== 'get') length = Math.max(length, bytesThrough(offset + width - 1));
  return length;
}

function firstByteToWrite(operations: readonly Operation[]): number {
  let first = Infinity;
  for (const { action, offset } of operations) if (action !== 'get') first = Math.min(first, bytesThrough(offset) - 1);
  return first;
}

function resultOf(operation: Operation, old: bigint): bigint | undefined {
  const { action, operand, isSigned, overflow } = operation;
  if (action === 'incrby') return fitted(operation, old + operand, overflow);
  // As in Redis, a negative value for an unsigned field is a very large one, and saturates upwards.
  return fitted(operation, isSigned ? operand : BigInt.asUintN(64, operand), overflow);
}

function runReads({ args, db, reply }: Call, operations: readonly Operation[]): void {
  const bytes = db.read(args.at(1), StringType)?.bytes() ?? EMPTY;
  reply.array(operations.length);
  for (const operation of operations) reply.integer(toInt64(readField(bytes, operation)) as Int64);
}

function runWrites({ args, db, reply }: Call, operations: readonly Operation[], length: number): void {
  const string = db.editOrCreate(args.at(1), StringType);
  const grows = length > string.length;
  const bytes = string.writableBytes(length, firstByteToWrite(operations));
  let changes = 0;
  reply.array(operations.length);
  for (const operation of operations) {
    const old = readField(bytes, operation);
    const result = operation.action === 'get' ? old : resultOf(operation, old);
    if (result === undefined) {
      reply.null();
      continue;
    }
    if (result !== old) writeField(bytes, operation, result);
    if (result !== old || (grows && operation.action !== 'get')) changes++;
    reply.integer(toInt64(operation.action === 'set' ? old : result) as Int64);
  }
  if (changes > 0) db.changed(string, 'setbit', changes);
  // Every write was refused, but the string grew for them, and so must a replica's.
  else if (grows) db.changedUnwatched(string);
}

/** A call that only has GETs needs no permission to write. */
function keyOf(args: Args): KeyReference[] {
  let i = 2;
  while (args.is(i, 'get') || args.is(i, 'overflow')) i += args.is(i, 'get') ? 3 : 2;
  return [{ index: 1, flags: i === args.count ? ['RO', 'access'] : ['RW', 'access', 'update'] }];
}

export const bitfield = command({
  name: 'bitfield',
  summary: 'Get, set and increment integers of any width inside a string.',
  syntax:
    'key [GET encoding offset | [OVERFLOW <WRAP | SAT | FAIL>] <SET encoding offset value | INCRBY encoding offset increment> ...]',
  since: '3.2.0',
  arity: -2,
  flags: ['write', 'denyoom'],
  keys: firstKey('RW', 'access', 'update', 'variable_flags'),
  findKeys: keyOf,
  run(call) {
    const operations = operationsOf(call);
    const length = lengthToWrite(operations);
    if (length === 0) runReads(call, operations);
    else runWrites(call, operations, length);
  },
});

export const bitfieldRo = command({
  name: 'bitfield_ro',
  summary: 'Get integers of any width from inside a string.',
  syntax: 'key [GET encoding offset [GET encoding offset ...]]',
  since: '6.0.0',
  arity: -2,
  flags: ['readonly', 'fast'],
  keys: firstKey('RO', 'access'),
  run(call) {
    const operations = operationsOf(call);
    if (lengthToWrite(operations) > 0) throw new CommandError('ERR BITFIELD_RO only supports the GET subcommand');
    runReads(call, operations);
  },
});
