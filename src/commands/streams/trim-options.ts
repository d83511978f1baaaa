import type { Call } from '../../engine/dispatch/call.ts';
import { CommandError, SYNTAX_ERROR } from '../../protocol/command-error.ts';
import { StreamId } from '../../structures/stream/stream-id.ts';
import type { Trim, TrimVerdict } from '../../values/stream/stream-entries.ts';
import type { StreamValue } from '../../values/stream/stream-value.ts';
import { idAt } from './id-arguments.ts';
import { type Policy, policyAt, References } from './references.ts';
import { propagateMaxDeletedId } from './set-id.ts';

const TWO_STRATEGIES = new CommandError(
  'ERR syntax error, MAXLEN and MINID options at the same time are not compatible',
);
const NEGATIVE_LENGTH = new CommandError('ERR The MAXLEN argument must be >= 0.');
const NEGATIVE_LIMIT = new CommandError('ERR The LIMIT argument must be >= 0.');
const LIMIT_ALONE = new CommandError('ERR syntax error, LIMIT cannot be used without specifying a trimming strategy');
const LIMIT_WHEN_EXACT = new CommandError('ERR syntax error, LIMIT cannot be used without the special ~ option');
const NO_STRATEGY = new CommandError('ERR syntax error, XTRIM must be called with a trimming strategy');

/** Without LIMIT, an approximate trim removes about this many nodes at most. */
const DEFAULT_LIMIT_NODES = 100;
const DEFAULT_LIMIT_WITHOUT_NODE_SIZE = 10_000;
const MAX_DEFAULT_LIMIT = 1_000_000;
const IDS_PER_XDEL = 512;

/** The options that XADD and XTRIM share. */
export class TrimOptions {
  #threshold: number | StreamId | undefined = undefined;
  #thresholdIndex = 0;
  #isApproximate = false;
  #limit: number | undefined = undefined;
  #policy: Policy | undefined = undefined;

  /** Whether a policy was named. Redis 7 knows none, so the command cannot be propagated as it is. */
  get hasPolicy(): boolean {
    return this.#policy !== undefined;
  }

  /** Reads the option at `index`, and returns the index after it, or the same if there is none. */
  take({ args }: Call, index: number): number {
    const policy = this.#policy ? undefined : policyAt(args, index);
    if (policy) {
      this.#policy = policy;
      return index + 1;
    }
    if (index + 1 >= args.count) return index;
    if (args.is(index, 'limit')) {
      this.#limit = args.integer(index + 1);
      if (this.#limit < 0) throw NEGATIVE_LIMIT;
      return index + 2;
    }
    const isByLength = args.is(index, 'maxlen');
    if (!isByLength && !args.is(index, 'minid')) return index;
    if (this.#threshold !== undefined) throw TWO_STRATEGIES;
    const hasOperator = index + 2 < args.count && (args.is(index + 1, '~') || args.is(index + 1, '='));
    this.#isApproximate = hasOperator && args.is(index + 1, '~');
    const at = index + (hasOperator ? 2 : 1);
    this.#thresholdIndex = at;
    this.#threshold = isByLength ? args.integer(at) : idAt(args, at);
    if (typeof this.#threshold === 'number' && this.#threshold < 0) throw NEGATIVE_LENGTH;
    return at + 1;
  }

  /** Reads all of XTRIM's options. */
  takeAll(call: Call): this {
    for (let index = 2; index < call.args.count; ) {
      const next = this.take(call, index);
      if (next === index) throw SYNTAX_ERROR;
      index = next;
    }
    if (this.#threshold === undefined && !this.#limit) throw NO_STRATEGY;
    this.check(call);
    return this;
  }

  check({ client }: Call): void {
    if (this.#limit && this.#threshold === undefined) throw LIMIT_ALONE;
    // A master has worked out how far to trim, and leaves its LIMIT in the command.
    if (client.mustBeObeyed) this.#limit = 0;
    else if (this.#limit !== undefined && !this.#isApproximate) throw LIMIT_WHEN_EXACT;
  }

  /** Returns how many entries it removed. With `standsAlone`, it propagates that as commands of its own. */
  apply(call: Call, stream: StreamValue, standsAlone = this.hasPolicy): number {
    const threshold = this.#threshold;
    if (threshold === undefined) return 0;
    const isApproximate = this.#isApproximate;
    const trim = { threshold, isApproximate, limit: this.#limit ?? (isApproximate ? defaultLimit(stream) : 0) };
    if (this.#policy === 'acked') return trimAcknowledged(call, stream, trim);
    const removed = this.#policy === 'delref' ? trimWithReferences(call, stream, trim) : stream.trim(trim);
    if (standsAlone && removed > 0) call.effects.instead('XTRIM', call.args.at(1), 'MAXLEN', stream.length);
    return removed;
  }

  /**
   * Propagates the command with the exact trim that took place, since a replica's nodes may be cut
   * differently, and with the stream's last ID at `idIndex`.
   */
  propagate({ args, effects }: Call, stream: StreamValue, idIndex = -1): void {
    if (!effects.isHeard) return;
    const thresholdIndex = this.#isApproximate ? this.#thresholdIndex : -1;
    effects.instead();
    for (let index = 0; index < args.count; index++) {
      if (index === idIndex) effects.add(stream.spell(stream.lastId));
      else if (index === thresholdIndex - 1) effects.add('=');
      else if (index !== thresholdIndex) effects.add(args.at(index));
      else if (typeof this.#threshold === 'number') effects.add(stream.length);
      else effects.add(stream.spell(stream.length > 0 ? stream.firstId : StreamId.MAX));
    }
  }
}

function trimWithReferences(call: Call, stream: StreamValue, { threshold, isApproximate, limit }: Trim): number {
  const references = new References(call, stream);
  const judge = (id: StreamId): TrimVerdict => {
    references.acknowledgeEverywhere([id]);
    return 'remove';
  };
  return stream.trim({ threshold, isApproximate, limit, judge });
}

/** Entries that go from behind a kept one are propagated as XDEL, and those before it as a plain trim. */
function trimAcknowledged(call: Call, stream: StreamValue, { threshold, isApproximate, limit }: Trim): number {
  const { args, effects } = call;
  const references = new References(call, stream);
  let hasKept = false;
  let holes = 0;
  const judge = (id: StreamId): TrimVerdict => {
    if (references.holds(id)) {
      hasKept = true;
      return references.isUnread(id) ? 'stop' : 'keep';
    }
    if (!hasKept || !effects.isHeard) return 'remove';
    if (holes++ % IDS_PER_XDEL === 0) effects.instead('XDEL', args.at(1));
    effects.add(stream.spell(id));
    return 'remove';
  };
  const removed = stream.trim({ threshold, isApproximate, limit, judge });
  if (removed > holes) effects.instead('XTRIM', args.at(1), 'MAXLEN', stream.length);
  // XDEL counts as a deletion, and a trim does not.
  if (holes > 0) propagateMaxDeletedId(call, stream);
  return removed;
}

function defaultLimit(stream: StreamValue): number {
  const limit = DEFAULT_LIMIT_NODES * stream.maxNodeEntries;
  return Math.min(limit || DEFAULT_LIMIT_WITHOUT_NODE_SIZE, MAX_DEFAULT_LIMIT);
}
