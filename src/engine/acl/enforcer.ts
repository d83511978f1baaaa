import type { Args } from '../../protocol/args.ts';
import type { Slice } from '../../protocol/slice.ts';
import type { Client } from '../clients/client.ts';
import type { Command } from '../dispatch/command.ts';
import type { Executor } from '../dispatch/executor.ts';
import type { Guard } from '../dispatch/guards.ts';
import type { Clock } from '../host.ts';
import { excerpt } from '../reporting/excerpt.ts';
import type { DenialLog, DenialReason } from './denial-log.ts';
import type { Denial } from './selector.ts';
import type { User } from './user.ts';

export interface EnforcerParts {
  readonly denials: DenialLog;
  readonly executor: Executor;
  readonly clock: Clock;
  describeClient(client: Client): string;
}

const MAX_LOGGED_BYTES = 4096;

const CHANGED_BEFORE_EXEC =
  'ACLs rules changed between the moment the transaction was accumulated and the EXEC call. This command is no longer allowed for the following reason:';

const EXEC_REASONS = {
  command: 'no permission to execute the command or subcommand',
  key: 'no permission to touch the specified keys',
  channel: 'no permission to access one of the channels used as arguments',
};

/** A denial in full, with the key or channel that it is about. */
export function explainDenial(user: User, { reason, index }: Denial, command: Command, args: Args): string {
  const action = reason === 'command' ? `run the '${command.name}'` : `access the '${args.text(index)}'`;
  return `User ${user.name} has no permissions to ${action} ${reason}`;
}

/** Refuses the calls that a client's user may not make, and keeps a record of them. */
export class Enforcer {
  readonly #parts: EnforcerParts;

  constructor(parts: EnforcerParts) {
    this.#parts = parts;
  }

  readonly guard: Guard = (client, command, args) => {
    const caller = this.#callerOf(client);
    const { user } = caller;
    const denial = user?.denial(command, args);
    if (!user || !denial || caller.mustBeObeyed) return undefined;
    const { reason, index } = denial;
    this.record(client, reason, reason === 'command' ? command.name : args.at(index), user.name);
    const isInExec = client === caller && this.#parts.executor.depth > 0 && this.#parts.executor.caller === client;
    if (isInExec) return `NOPERM ${CHANGED_BEFORE_EXEC} ${EXEC_REASONS[reason]}`;
    if (reason === 'command') return `NOPERM ${explainDenial(user, denial, command, args)}`;
    return `NOPERM No permissions to access a ${reason}`;
  };

  record(client: Client, reason: DenialReason, object: Slice | string, username: string): void {
    const { denials, clock, describeClient } = this.#parts;
    const context = client.kind === 'script' ? 'lua' : client.transaction ? 'multi' : 'toplevel';
    const incident = {
      reason,
      context,
      object: excerpt(object, MAX_LOGGED_BYTES),
      username: excerpt(username, MAX_LOGGED_BYTES),
    } as const;
    denials.add(incident, excerpt(describeClient(this.#callerOf(client)), MAX_LOGGED_BYTES), clock.nowMs());
  }

  /** A script acts for the client that started it. */
  #callerOf(client: Client): Client {
    return (client.kind === 'script' && this.#parts.executor.caller) || client;
  }
}
