import { ANY_SLOT, type Client, NO_SLOT } from '../../engine/clients/client.ts';
import type { Command } from '../../engine/dispatch/command.ts';
import type { Guard } from '../../engine/dispatch/guards.ts';
import { lastKeyIndex } from '../../engine/dispatch/key-spec.ts';
import type { Engine } from '../../engine/engine.ts';
import { anyCalled, type QueuedCommand } from '../../engine/transactions/transaction.ts';
import type { Args } from '../../protocol/args.ts';
import type { Slice } from '../../protocol/slice.ts';
import type { Availability } from '../bus/availability.ts';
import type { Bus } from '../bus/bus.ts';
import type { ClusterNode } from '../bus/node.ts';
import type { SlotMap } from '../bus/slot-map.ts';
import { allowPubsubshardWhenDown, allowReadsWhenDown } from '../settings.ts';
import type { ClientModes } from './client-modes.ts';
import type { Endpoints } from './endpoints.ts';
import type { KeySlots } from './key-slots.ts';

export const CLUSTER_DOWN = 'CLUSTERDOWN The cluster is down';
export const UNSERVED = 'CLUSTERDOWN Hash slot not served';
const READS_ONLY = 'CLUSTERDOWN The cluster is down and only accepts read commands';
const CROSS_SLOT = "CROSSSLOT Keys in request don't hash to the same slot";
const TRY_AGAIN = 'TRYAGAIN Multiple keys request during rehashing of slot';

/** What a script is told instead, since it cannot follow a redirection. */
const SCRIPT_ERRORS = new Map([
  [CLUSTER_DOWN, 'ERR Script attempted to execute a command while the cluster is down'],
  [READS_ONLY, 'ERR Script attempted to execute a write command while the cluster is down and readonly'],
  [UNSERVED, 'ERR Script attempted to access a slot not served'],
]);

export interface RoutingParts {
  readonly bus: Bus;
  readonly clientModes: ClientModes;
  readonly endpoints: Endpoints;
}

/** Decides whether this node serves a request, and if not, where the client should go. */
export class Router {
  readonly #engine: Pick<Engine, 'config' | 'executor'>;
  readonly #myself: ClusterNode;
  readonly #slots: SlotMap;
  readonly #availability: Availability;
  readonly #keySlots: KeySlots;
  readonly #endpoints: Endpoints;
  readonly #clientModes: ClientModes;
  /** The slot of the request's first key, and whether any other key has a different one. */
  #slot = NO_SLOT;
  #isCrossSlot = false;

  constructor(
    engine: Pick<Engine, 'config' | 'executor'>,
    { bus, clientModes, endpoints }: RoutingParts,
    keySlots: KeySlots,
  ) {
    this.#engine = engine;
    this.#myself = bus.topology.myself;
    this.#slots = bus.topology.slots;
    this.#availability = bus.availability;
    this.#keySlots = keySlots;
    this.#endpoints = endpoints;
    this.#clientModes = clientModes;
  }

  readonly guard: Guard = (client, command, args) => {
    this.#keySlots.forget();
    if (client.kind === 'script') return this.#routeInScript(client, command, args);
    if (client.mustBeObeyed) return undefined;
    const refusal = this.#route(client, command, args);
    client.slot = this.#slot;
    return refusal;
  };

  #routeInScript(script: Client, command: Command, args: Args): string | undefined {
    const caller = this.#engine.executor.caller as Client;
    if (caller.mustBeObeyed) return undefined;
    const refusal = this.#route(caller, command, args);
    if (refusal === CROSS_SLOT)
      return `ERR Command '${command.name}' in script attempted to access keys that don't hash to the same slot`;
    if (refusal === TRY_AGAIN)
      return `ERR Unable to execute command '${command.name}' in script because undeclared keys were accessed during rehashing of the slot`;
    if (refusal)
      return SCRIPT_ERRORS.get(refusal) ?? 'ERR Script attempted to access a non local key in a cluster node';
    if (this.#slot === NO_SLOT || script.slot === ANY_SLOT) return undefined;
    if (script.slot === NO_SLOT) script.slot = this.#slot;
    return script.slot === this.#slot
      ? undefined
      : 'ERR Script attempted to access keys that do not hash to the same slot';
  }

  #route(client: Client, command: Command, args: Args): string | undefined {
    const queue = command.name === 'exec' ? client.transaction : undefined;
    this.#slot = NO_SLOT;
    this.#isCrossSlot = false;
    if (queue) for (const queued of queue) this.#noteKeys(queued.command, queued.args);
    else this.#noteKeys(command, args);
    const slot = this.#slot;
    if (slot === NO_SLOT) return undefined;
    if (!this.#isCrossSlot && this.#availability.isUp && this.#slots.isSettledHere(slot)) return undefined;
    const owner = this.#slots.ownerOf(slot);
    if (!owner) return UNSERVED;
    if (this.#isCrossSlot) return CROSS_SLOT;
    return this.#routeWithCare(client, command, queue ?? [{ command, args }], owner);
  }

  #noteKeys(command: Command, args: Args): void {
    const { keyRanges } = command;
    if (!keyRanges) {
      for (const { index } of command.keysIn(args) ?? []) this.#noteKey(args, index);
      return;
    }
    for (let i = 0; i < keyRanges.length; i++) {
      const { first, step } = keyRanges[i];
      const last = lastKeyIndex(keyRanges[i], args.count);
      for (let index = first; index <= last; index += step) this.#noteKey(args, index);
    }
  }

  #noteKey(args: Args, index: number): void {
    const slot = this.#keySlots.remember(args.at(index));
    if (this.#slot === NO_SLOT) this.#slot = slot;
    else if (slot !== this.#slot) this.#isCrossSlot = true;
  }

  /** For a slot that is another's or on the move, or a cluster that is down. */
  #routeWithCare(
    client: Client,
    command: Command,
    calls: Iterable<QueuedCommand>,
    owner: ClusterNode,
  ): string | undefined {
    const slot = this.#slot;
    const isWrite = anyCalled(calls, (called) => called.isWrite);
    const isChannel = anyCalled(calls, namesChannels);
    const outage = this.#availability.isUp ? undefined : this.#refusalWhileDown(isWrite, isChannel);
    if (outage) return outage;

    const target = owner === this.#myself ? this.#slots.migratingTo.get(slot) : undefined;
    const isImporting = owner !== this.#myself && this.#slots.importingFrom.has(slot);
    if ((target || isImporting) && command.name === 'migrate') return undefined;
    if (target) {
      const { anyPresent, anyMissing } = findKeys(client, calls);
      if (!anyMissing) return undefined;
      return anyPresent ? TRY_AGAIN : this.#endpoints.redirect('ASK', slot, target, client);
    }
    if (isImporting && (this.#clientModes.isAsking(client) || command.has('asking'))) {
      const { anyMissing, areSeveral } = findKeys(client, calls);
      return anyMissing && areSeveral ? TRY_AGAIN : undefined;
    }
    if (owner === this.#myself) return undefined;
    const readsFromReplica = isChannel || this.#clientModes.replicaReaders.has(client);
    if (owner === this.#myself.master && readsFromReplica && !isWrite) return undefined;
    return this.#endpoints.redirect('MOVED', slot, owner, client);
  }

  #refusalWhileDown(isWrite: boolean, isChannel: boolean): string | undefined {
    const { config } = this.#engine;
    if (isChannel && !isWrite) return config.of(allowPubsubshardWhenDown).value ? undefined : CLUSTER_DOWN;
    if (!config.of(allowReadsWhenDown).value) return CLUSTER_DOWN;
    return isWrite ? READS_ONLY : undefined;
  }
}

function namesChannels({ keySpecs }: Command): boolean {
  return keySpecs.some(({ flags }) => flags.includes('not_key'));
}

/** Which of the keys exist. A shard channel stays with its slot's owner until the migration ends. */
function findKeys(
  { db }: Client,
  calls: Iterable<QueuedCommand>,
): Record<'anyPresent' | 'anyMissing' | 'areSeveral', boolean> {
  const found = { anyPresent: false, anyMissing: false, areSeveral: false };
  let firstKey: Slice | undefined;
  for (const { command, args } of calls) {
    if (namesChannels(command)) continue;
    for (const { index } of command.keysIn(args) ?? []) {
      const key = args.at(index);
      firstKey ??= key.copy();
      found[db.holds(key) ? 'anyPresent' : 'anyMissing'] = true;
      found.areSeveral ||= !key.equals(firstKey);
    }
  }
  return found;
}
