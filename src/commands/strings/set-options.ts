import type { Call } from '../../engine/dispatch/call.ts';
import { SYNTAX_ERROR } from '../../protocol/command-error.ts';
import type { Int64 } from '../../protocol/integer.ts';
import { type ExpiryUnit, expiryUnitAt, positiveExpiryAt } from '../expiry-time.ts';
import { type Comparison, comparisonAt } from './comparison.ts';

export interface SetOptions {
  readonly condition: 'nx' | 'xx' | Comparison | undefined;
  /** Where a comparison's operand is. */
  readonly comparedIndex: number;
  readonly expiresAtMs: Int64 | undefined;
  readonly keepsTtl: boolean;
  readonly returnsOld: boolean;
}

/** An option may be repeated, but not contradicted. */
function agreeing<T>(previous: T | undefined, next: T): T {
  if (previous !== undefined && previous !== next) throw SYNTAX_ERROR;
  return next;
}

/** The options of SET or MSETEX. Only for a single key may they compare or return the old value. */
export function setOptionsAt(call: Call, start: number, isSingle: boolean): SetOptions {
  const { args } = call;
  let condition: SetOptions['condition'];
  let ttl: ExpiryUnit | 'keep' | undefined;
  let comparedIndex = 0;
  let amountIndex = 0;
  let returnsOld = false;
  for (let i = start; i < args.count; i++) {
    const hasValue = i + 1 < args.count;
    const unit = hasValue ? expiryUnitAt(call, i) : undefined;
    if (unit) {
      ttl = agreeing(ttl, unit);
      amountIndex = ++i;
    } else if (args.is(i, 'nx') || args.is(i, 'xx')) {
      condition = agreeing(condition, args.is(i, 'nx') ? 'nx' : 'xx');
    } else if (args.is(i, 'keepttl')) {
      ttl = agreeing(ttl, 'keep');
    } else if (isSingle && args.is(i, 'get')) {
      returnsOld = true;
    } else {
      const comparison = isSingle && hasValue && comparisonAt(args, i);
      if (!comparison) throw SYNTAX_ERROR;
      condition = agreeing(condition, comparison);
      comparedIndex = ++i;
    }
  }
  const expiresAtMs = typeof ttl === 'object' ? positiveExpiryAt(call, amountIndex, ttl) : undefined;
  return { condition, comparedIndex, expiresAtMs, keepsTtl: ttl === 'keep', returnsOld };
}
