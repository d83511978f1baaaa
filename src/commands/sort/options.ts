import type { Call } from '../../engine/dispatch/call.ts';
import type { KeyReference } from '../../engine/dispatch/key-spec.ts';
import type { Args } from '../../protocol/args.ts';
import { CommandError, SYNTAX_ERROR } from '../../protocol/command-error.ts';
import { slotOf } from '../../protocol/slots.ts';
import { Pattern } from './pattern.ts';

/** A hash tag that ends before any wildcard, so that all the pattern's keys share it. */
const FIXED_HASH_TAG = /^[^*?[\\{]*\{[^*?[\\}]+\}/;

const PATTERN_HEAP_BYTES = 1024;

export class SortOptions {
  /** False after a BY that names no keys, such as "nosort". */
  sorts = true;
  isDescending = false;
  isAlphabetic = false;
  offset = 0;
  count = Infinity;
  by: Pattern | undefined = undefined;
  readonly gets: Pattern[] = [];
  /** The destination's place among the arguments. */
  storeIndex: number | undefined = undefined;
}

export function sortOptionsOf(call: Call, mayStore: boolean): SortOptions {
  const { args } = call;
  const options = new SortOptions();
  for (let i = 2; i < args.count; i++) {
    const following = args.count - i - 1;
    if (args.is(i, 'asc') || args.is(i, 'desc')) {
      options.isDescending = args.is(i, 'desc');
    } else if (args.is(i, 'alpha')) {
      options.isAlphabetic = true;
    } else if (args.is(i, 'limit') && following >= 2) {
      options.offset = Math.max(args.integer(++i), 0);
      const count = args.integer(++i);
      options.count = count < 0 ? Infinity : count;
    } else if (mayStore && args.is(i, 'store') && following >= 1) {
      options.storeIndex = ++i;
    } else if (args.is(i, 'by') && following >= 1) {
      options.by = new Pattern(args.at(++i));
      if (options.by.namesKeys) requireAccess(call, 'BY', i);
      else options.sorts = false;
    } else if (args.is(i, 'get') && following >= 1) {
      if (!args.is(i + 1, '#')) requireAccess(call, 'GET', i + 1);
      call.heap.borrow(PATTERN_HEAP_BYTES);
      options.gets.push(new Pattern(args.at(++i)));
    } else {
      throw SYNTAX_ERROR;
    }
  }
  return options;
}

/** The source, and the last destination: an option's value may spell "store" too. */
export function sortKeysIn(args: Args): KeyReference[] {
  const keys: KeyReference[] = [{ index: 1, flags: ['RO', 'access'] }];
  for (let i = 2; i < args.count - 1; i++) {
    if (args.is(i, 'limit')) i += 2;
    else if (args.is(i, 'by') || args.is(i, 'get')) i++;
    else if (args.is(i, 'store')) keys[1] = { index: ++i, flags: ['OW', 'update'] };
  }
  return keys;
}

function isInSourceSlot(args: Args, patternIndex: number): boolean {
  return FIXED_HASH_TAG.test(args.text(patternIndex)) && slotOf(args.at(patternIndex)) === slotOf(args.at(1));
}

/** Whether a BY or GET may read keys outside the slot of the source. */
export function hasForeignPattern(args: Args): boolean {
  for (let i = 2; i < args.count - 1; i++) {
    if (args.is(i, 'store')) i++;
    else if ((args.is(i, 'by') || args.is(i, 'get')) && args.text(++i).includes('*') && !isInSourceSlot(args, i))
      return true;
  }
  return false;
}

/** The keys that a pattern reads are not among the arguments, where routing and the ACL would have checked them. */
function requireAccess({ args, client, db }: Call, option: string, patternIndex: number): void {
  if (db.keys.slotting && !isInSourceSlot(args, patternIndex))
    throw new CommandError(
      `ERR ${option} option of SORT denied in Cluster mode when keys formed by the pattern may be in different slots.`,
    );
  if (client.user && client.command && !client.user.readsEveryKeyIn(client.command, args))
    throw new CommandError(`ERR ${option} option of SORT denied due to insufficient ACL permissions.`);
}
