import type { Call } from '../../engine/dispatch/call.ts';
import type { Args } from '../../protocol/args.ts';
import type { StreamId } from '../../structures/stream/stream-id.ts';
import type { ConsumerGroup } from '../../values/stream/consumer-group.ts';
import type { StreamValue } from '../../values/stream/stream-value.ts';

const POLICIES = ['keepref', 'delref', 'acked'] as const;
export const POLICY_SYNTAX = '[KEEPREF | DELREF | ACKED]';

/** What removing an entry does about the groups that still refer to it: nothing, drop it there too, or leave it be. */
export type Policy = (typeof POLICIES)[number];

export function policyAt(args: Args, index: number): Policy | undefined {
  for (const policy of POLICIES) if (args.is(index, policy)) return policy;
  return undefined;
}

/** The groups' references to a stream's entries, during one command. Those that it drops are propagated as XACK. */
export class References {
  readonly #call: Call;
  readonly #stream: StreamValue;
  /** The group whose XACK is the last effect, which further IDs can join. */
  #openGroup: ConsumerGroup | undefined;

  constructor(call: Call, stream: StreamValue) {
    this.#call = call;
    this.#stream = stream;
  }

  /** Whether any group has yet to be given the entry, or to acknowledge it. */
  holds(id: StreamId): boolean {
    const stream = this.#stream;
    for (let group = stream.groupAfter(); group; group = stream.groupAfter(group.name))
      if (group.lastId.compare(id) < 0 || group.findPending(id)) return true;
    return false;
  }

  /** Whether any group has yet to be given the entry, and so all that follow it. */
  isUnread(id: StreamId): boolean {
    for (const group of this.#stream.groups()) if (group.lastId.compare(id) < 0) return true;
    return false;
  }

  /** Returns whether the entry was pending in the group. */
  acknowledge(group: ConsumerGroup, id: StreamId): boolean {
    const entry = group.findPending(id);
    if (!entry) return false;
    const { db, effects } = this.#call;
    group.deletePending(entry);
    db.changedUnwatched(this.#stream);
    if (!effects.isHeard) return true;
    if (this.#openGroup?.record !== group.record) effects.instead('XACK', db.keyOf(this.#stream), group.name);
    this.#openGroup = group;
    effects.add(this.#stream.spell(id));
    return true;
  }

  acknowledgeEverywhere(ids: readonly StreamId[]): void {
    const stream = this.#stream;
    for (let group = stream.groupAfter(); group; group = stream.groupAfter(group.name))
      for (const id of ids) this.acknowledge(group, id);
  }
}
