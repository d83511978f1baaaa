import { timeoutFromMilliseconds } from '../../commands/blocking-timeout.ts';
import type { Client } from '../../engine/clients/client.ts';
import type { Call } from '../../engine/dispatch/call.ts';
import { type CommandSpec, command } from '../../engine/dispatch/command.ts';
import type { Engine } from '../../engine/engine.ts';
import { CommandError } from '../../protocol/command-error.ts';
import type { Reply } from '../../protocol/reply.ts';
import type { History } from '../history.ts';
import type { Role } from '../role.ts';
import type { Producer } from './producer.ts';
import type { Replicas } from './replicas.ts';

export interface WaitParts extends Pick<Engine, 'blocking' | 'connections' | 'pauses'> {
  readonly role: Role;
  readonly history: History;
  readonly producer: Producer;
  readonly replicas: Replicas;
}

const WAIT_ON_REPLICA = new CommandError(
  'ERR WAIT cannot be used with replica instances. Please also note that since Redis 4.0 if a replica is configured to be writable (which is not the default) writes to replicas are just local and are not propagated.',
);

/** WAIT, and the counting of replicas that WAITAOF shares with it. */
export class Waits {
  readonly command: CommandSpec = command({
    name: 'wait',
    summary: "Wait until so many replicas have this connection's writes.",
    syntax: 'numreplicas timeout',
    since: '3.0.0',
    arity: 3,
    flags: ['blocking'],
    categories: ['connection'],
    tips: ['request_policy:all_shards', 'response_policy:agg_min'],
    run: (call) => this.#run(call),
  });
  readonly #parts: WaitParts;
  /** Each with the number of replicas that it asked for. */
  readonly #waiting = new Map<Client, number>();

  constructor(parts: WaitParts) {
    const { blocking, replicas } = parts;
    this.#parts = parts;
    replicas.changed.listen(() => {
      for (const [client, wanted] of this.#waiting)
        if (this.count(client, 'ackedOffset') >= wanted) blocking.abandon(client);
    });
  }

  /** Has every replica report its offset once it has got this far. */
  requestAcks(): void {
    const { producer, replicas, role } = this.#parts;
    if (!role.master && replicas.all.length > 0) producer.send(['REPLCONF', 'GETACK', '*']);
  }

  #run(call: Call): void {
    const { args, client } = call;
    if (this.#parts.role.master) throw WAIT_ON_REPLICA;
    const wanted = args.integer(1);
    const timeoutMs = timeoutFromMilliseconds(call, 2);
    const answer = (reply: Reply): void => reply.integer(this.count(client, 'ackedOffset'));
    if (!client.canBlock || this.count(client, 'ackedOffset') >= wanted) return answer(call.reply);
    this.#parts.blocking.suspend(client, { timeoutMs, onTimeout: answer, onEnd: () => this.#waiting.delete(client) });
    this.#waiting.set(client, wanted);
    this.requestAcksSoon();
  }

  /** How many replicas have applied, or fsynced, a client's last write. */
  count(client: Client, field: 'ackedOffset' | 'fsyncedOffset'): number {
    // A write from before a full sync with another master may have an offset beyond this history's.
    const offset = Math.min(this.#parts.producer.offsetOf(client), this.#parts.history.offset);
    return this.#parts.replicas.all.filter((replica) => replica[field] >= offset).length;
  }

  /** One request at the end of the turn serves all who have begun to wait in it. */
  requestAcksSoon(): void {
    this.#parts.connections.sendQueue.beforeSend.listen(this.#requestDueAcks);
  }

  readonly #requestDueAcks = (): void => {
    // A pause promises that the offset stands still.
    if (this.#parts.pauses.isActive) return;
    this.#parts.connections.sendQueue.beforeSend.unlisten(this.#requestDueAcks);
    this.requestAcks();
  };
}
