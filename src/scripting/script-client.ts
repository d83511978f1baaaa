import { ANY_SLOT, type Client } from '../engine/clients/client.ts';
import type { Call } from '../engine/dispatch/call.ts';
import type { Command, Hold } from '../engine/dispatch/command.ts';
import type { GuardStage } from '../engine/dispatch/guards.ts';
import type { Engine } from '../engine/engine.ts';
import { OutOfMemory } from '../lua/errors.ts';
import type { Table } from '../lua/table.ts';
import type { Args } from '../protocol/args.ts';
import { CallArguments } from './call-arguments.ts';
import type { ScriptFlags } from './script-flags.ts';

export type ScriptClientParts = Pick<Engine, 'commands' | 'guards' | 'executor' | 'effects' | 'createClient'>;

const KEPT_BUFFER_BYTES = 64 * 1024;
/** A script's effects wait in one buffer until it ends, and this leaves room there for its largest command. */
const MAX_EFFECT_BYTES = 2 ** 29;

/** The client through which a running script calls commands, and the rules for what it may call. */
export class ScriptClient {
  readonly client: Client;
  readonly arguments: CallArguments;
  /** Whether the script has called a write command, after which it can neither be killed nor refused one. */
  hasWritten = false;
  /** Whether `noscript` commands are let through, for tests. */
  allowsAnyCommand = false;
  readonly #parts: ScriptClientParts;
  readonly #args: Args;
  #isReadOnly = false;
  #allowsOom = false;
  #mustBeObeyed = false;

  constructor(parts: ScriptClientParts) {
    this.#parts = parts;
    this.client = parts.createClient('script');
    this.arguments = new CallArguments(parts.commands);
    this.#args = this.arguments.args;
  }

  begin({ client: caller, args }: Call, keys: Table, flags: ScriptFlags, isReadOnly: boolean): void {
    const { client } = this;
    this.arguments.begin(args, keys);
    client.user = caller.user;
    this.#mustBeObeyed = caller.mustBeObeyed;
    client.db = caller.db;
    client.isNoTouch = caller.isNoTouch;
    client.slot = !flags || flags.has('allow-cross-slot-keys') ? ANY_SLOT : caller.slot;
    client.reply.protocol = 2;
    this.hasWritten = false;
    this.#isReadOnly = isReadOnly || flags?.has('no-writes') === true;
    this.#allowsOom = flags?.has('allow-oom') === true;
  }

  end(): void {
    const { client } = this;
    if (client.reply.buffer.capacity > KEPT_BUFFER_BYTES) client.reply.buffer.release();
    this.arguments.end();
  }

  /** A command is timed from the end of the one before. This has the next one timed from now instead. */
  restartTiming(): void {
    this.#parts.executor.startTiming();
  }

  /** Runs a command on `arguments`. Returns why it was refused, or a Hold if it has not ended yet. */
  execute(command: Command | undefined): string | Hold | undefined {
    const { effects, executor } = this.#parts;
    const refusal = command ? this.#refusal(command) : 'ERR Unknown Redis command called from script';
    if (!command || refusal !== undefined) {
      executor.countRefusal(command, refusal as string);
      return refusal;
    }
    if (command.hasEffects && effects.pendingBytes > MAX_EFFECT_BYTES) throw new OutOfMemory();
    this.hasWritten ||= command.isWrite;
    this.client.reply.rewind(0);
    this.client.reply.overflowed = false;
    return executor.execute(this.client, command, this.#args);
  }

  /** Whether the caller's user may run a command on `arguments`. */
  isPermitted(command: Command): boolean {
    return this.#mustBeObeyed || !this.client.user?.denial(command, this.#args);
  }

  #refusal(command: Command): string | undefined {
    if (!command.accepts(this.#args.count)) return 'ERR Wrong number of args calling Redis command from script';
    if (command.isNoScript && !this.allowsAnyCommand) return 'ERR This Redis command is not allowed from script';
    const isForbiddenWrite = this.#isReadOnly && command.hasEffects;
    if (this.#parts.guards.isEmpty && !isForbiddenWrite) return undefined;
    const denial = this.#ask('acl', command);
    if (denial !== undefined) return `ERR ACL failure in script: ${denial.replace(/^NOPERM /, '')}`;
    if (isForbiddenWrite) return 'ERR Write commands are not allowed from read-only scripts.';
    // A script that has begun to write must be able to finish, or its change would not be atomic.
    if (this.hasWritten || this.#mustBeObeyed) return this.#ask('slot', command);
    const role = this.#ask('role', command);
    if (role?.startsWith('MASTERDOWN')) return 'ERR Can not execute the command on a stale replica';
    return (
      role ??
      this.#ask('disk', command) ??
      (this.#allowsOom ? undefined : this.#ask('memory', command)) ??
      this.#ask('slot', command)
    );
  }

  #ask(stage: GuardStage, command: Command): string | undefined {
    const verdict = this.#parts.guards.check(this.client, command, this.#args, stage);
    return typeof verdict === 'string' ? verdict : undefined;
  }
}
