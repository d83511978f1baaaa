import type { Call } from '../../engine/dispatch/call.ts';
import { type KeyReference, type KeySpec, keysOfRuns } from '../../engine/dispatch/key-spec.ts';
import type { Args } from '../../protocol/args.ts';
import { CommandError, SYNTAX_ERROR } from '../../protocol/command-error.ts';
import { timeoutFromMilliseconds } from '../blocking-timeout.ts';

const MISSING_GROUP = new CommandError('ERR Missing GROUP option for XREADGROUP');
const BAD_IDLE_TIME = new CommandError('ERR min-idle-time is not an integer or out of range');
const NEGATIVE_IDLE_TIME = new CommandError('ERR min-idle-time must be a positive integer');
const KEY_FLAGS = ['RO', 'access'] as const;
/** With the words that follow each. */
const OPTION_LENGTHS = new Map([
  ['block', 2],
  ['claim', 2],
  ['count', 2],
  ['group', 3],
  ['noack', 1],
]);

/** The arguments of XREAD or XREADGROUP. The keys are followed by as many IDs. */
export class ReadRequest {
  limit = Infinity;
  timeoutMs: number | undefined = undefined;
  /** Where the group's name is, with the consumer's after it. */
  groupIndex = 0;
  isNoAck = false;
  /** With CLAIM: pending entries that have been idle this long are delivered first. */
  minIdleMs: number | undefined = undefined;
  readonly firstKey: number;
  readonly keyCount: number;

  constructor(call: Call, name: 'xread' | 'xreadgroup') {
    const { args } = call;
    const takesGroup = name === 'xreadgroup';
    let index = 1;
    while (!args.is(index, 'streams')) index = this.#takeOption(call, index, takesGroup);
    this.firstKey = index + 1;
    const rest = args.count - this.firstKey;
    if (rest === 0) throw SYNTAX_ERROR;
    if (rest % 2 === 1) {
      const ids = takesGroup ? "ID or '>'" : "ID, '+', or '$'";
      throw new CommandError(
        `ERR Unbalanced '${name}' list of streams: for each stream key an ${ids} must be specified.`,
      );
    }
    this.keyCount = rest >> 1;
    if (takesGroup && this.groupIndex === 0) throw MISSING_GROUP;
  }

  #takeOption(call: Call, index: number, takesGroup: boolean): number {
    const { args } = call;
    const following = args.count - index - 1;
    if (following >= 1 && args.is(index, 'count')) {
      this.limit = Math.max(args.integer(index + 1), 0) || Infinity;
      return index + 2;
    }
    if (following >= 1 && args.is(index, 'block')) {
      this.timeoutMs = timeoutFromMilliseconds(call, index + 1);
      return index + 2;
    }
    const isGroup = following >= 2 && args.is(index, 'group');
    const isClaim = following >= 1 && args.is(index, 'claim');
    if (!isGroup && !isClaim && !args.is(index, 'noack')) throw SYNTAX_ERROR;
    if (!takesGroup) {
      const option = args.keyword(index).toUpperCase();
      throw new CommandError(`ERR The ${option} option is only supported by XREADGROUP. You called XREAD instead.`);
    }
    if (isClaim) {
      this.minIdleMs = args.integer(index + 1, BAD_IDLE_TIME);
      if (this.minIdleMs < 0) throw NEGATIVE_IDLE_TIME;
      return index + 2;
    }
    if (isGroup) this.groupIndex = index + 1;
    else this.isNoAck = true;
    return index + (isGroup ? 3 : 1);
  }
}

export function keysAfterStreams(startFrom: number): KeySpec {
  return {
    flags: KEY_FLAGS,
    begin: { type: 'keyword', keyword: 'STREAMS', startFrom },
    find: { type: 'range', lastKey: -1, step: 1, limit: 2 },
  };
}

/** A search for the keyword would be misled by a group or a consumer that is called "streams". */
export function findStreamKeys(args: Args): Iterable<KeyReference> | undefined {
  let index = 1;
  while (index < args.count && !args.is(index, 'streams')) index += OPTION_LENGTHS.get(args.keyword(index)) ?? 1;
  const length = Math.floor((args.count - index - 1) / 2);
  if (length <= 0) return undefined;
  return keysOfRuns([{ first: index + 1, last: index + length, step: 1, flags: KEY_FLAGS }]);
}
