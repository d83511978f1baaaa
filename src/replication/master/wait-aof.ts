import { timeoutFromMilliseconds } from '../../commands/blocking-timeout.ts';
import type { Blocking } from '../../engine/blocking/blocking.ts';
import type { Client } from '../../engine/clients/client.ts';
import type { Call } from '../../engine/dispatch/call.ts';
import { type CommandSpec, command } from '../../engine/dispatch/command.ts';
import type { Aof } from '../../persistence/aof/aof.ts';
import { CommandError } from '../../protocol/command-error.ts';
import { INT64_MAX } from '../../protocol/integer.ts';
import type { Reply } from '../../protocol/reply.ts';
import type { Role } from '../role.ts';
import type { Replicas } from './replicas.ts';
import type { Waits } from './waits.ts';

export interface AofWaitParts {
  readonly aof: Aof | undefined;
  readonly blocking: Blocking;
  readonly replicas: Replicas;
  readonly role: Role;
  readonly waits: Waits;
}

interface Wanted {
  readonly local: number;
  readonly replicas: number;
}

const ON_REPLICA = new CommandError(
  'ERR WAITAOF cannot be used with replica instances. Please also note that writes to replicas are just local and are not propagated.',
);
const AOF_IS_OFF = new CommandError('ERR WAITAOF cannot be used when numlocal is set but appendonly is disabled.');
const NOT_POSITIVE = new CommandError('ERR value is out of range, must be positive');

/** WAITAOF, and the clients that are blocked in it. */
export class AofWaits {
  readonly command: CommandSpec = command({
    name: 'waitaof',
    summary: "Wait until this connection's writes are fsynced to the AOF here, or on replicas.",
    syntax: 'numlocal numreplicas timeout',
    since: '7.2.0',
    arity: 4,
    flags: ['blocking'],
    categories: ['connection'],
    tips: ['request_policy:all_shards', 'response_policy:agg_min'],
    run: (call) => this.#run(call),
  });
  readonly #aof: Aof | undefined;
  readonly #blocking: Blocking;
  readonly #role: Role;
  readonly #waits: Waits;
  readonly #waiting = new Map<Client, Wanted>();

  constructor({ aof, blocking, replicas, role, waits }: AofWaitParts) {
    this.#aof = aof;
    this.#blocking = blocking;
    this.#role = role;
    this.#waits = waits;
    aof?.changed.listen(this.#recheck);
    replicas.changed.listen(this.#recheck);
  }

  /** Answers those whose wait is over. */
  readonly #recheck = (): void => {
    if (this.#waiting.size === 0) return;
    for (const [client, wanted] of this.#waiting) {
      if (wanted.local > 0 && this.#isOff()) this.#blocking.abandon(client, AOF_IS_OFF.message);
      else if (this.#isMet(client, wanted)) this.#blocking.abandon(client);
    }
  };

  #isOff(): boolean {
    return !this.#aof || this.#aof.state === 'off';
  }

  #run(call: Call): void {
    const { args, client } = call;
    const wanted = { local: args.integerIn(1, 0, 1), replicas: args.integerIn(2, 0, INT64_MAX, NOT_POSITIVE) };
    const timeoutMs = timeoutFromMilliseconds(call, 3);
    if (this.#role.master) throw ON_REPLICA;
    if (wanted.local > 0 && this.#isOff()) throw AOF_IS_OFF;
    const answer = (reply: Reply): void => {
      reply.array(2);
      for (const count of this.#counts(client)) reply.integer(count);
    };
    if (!client.canBlock || this.#isMet(client, wanted)) return answer(call.reply);
    this.#blocking.suspend(client, { timeoutMs, onTimeout: answer, onEnd: () => this.#waiting.delete(client) });
    this.#waiting.set(client, wanted);
    this.#waits.requestAcksSoon();
  }

  #counts(client: Client): [local: number, replicas: number] {
    return [
      this.#aof && this.#aof.syncedThrough >= client.lastCommit ? 1 : 0,
      this.#waits.count(client, 'fsyncedOffset'),
    ];
  }

  #isMet(client: Client, wanted: Wanted): boolean {
    const [local, replicas] = this.#counts(client);
    return local >= wanted.local && replicas >= wanted.replicas;
  }
}
