import { ANY_SLOT, type Client } from '../engine/client.ts';
import type { Command, Hold } from '../engine/command.ts';
import type { Engine } from '../engine/engine.ts';
import type { GuardStage } from '../engine/guards.ts';
import { OutOfMemory } from '../lua/errors.ts';
import type { Value } from '../lua/values.ts';
import { Args } from '../protocol/args.ts';
import { ByteBuffer } from '../protocol/byte-buffer.ts';
import { formatDouble } from '../protocol/double-text.ts';
import type { ScriptFlags } from './script-flags.ts';

export type ScriptClientParts = Pick<Engine, 'commands' | 'guards' | 'executor' | 'effects' | 'createClient'>;

const KEPT_BUFFER_BYTES = 64 * 1024;
// A script's effects wait in one buffer until it ends. These two keep them inside what that can hold.
const MAX_COMMAND_BYTES = 2 ** 30;
const MAX_EFFECT_BYTES = 2 ** 29;

/** The client through which a running script calls commands, and the rules for what it may call. */
export class ScriptClient {
  readonly client: Client;
  /** Whether the script has called a write command, after which it can neither be killed nor refused one. */
  hasWritten = false;
  /** Whether `noscript` commands are let through, for tests. */
  allowsAnyCommand = false;
  readonly #parts: ScriptClientParts;
  readonly #args = new Args();
  readonly #argBytes = new ByteBuffer();
  #isReadOnly = false;
  #allowsOom = false;
  #mustBeObeyed = false;

  constructor(parts: ScriptClientParts) {
    this.#parts = parts;
    this.client = parts.createClient('script');
  }

  begin(caller: Client, flags: ScriptFlags, isReadOnly: boolean): void {
    const { client } = this;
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
    if (this.#argBytes.capacity <= KEPT_BUFFER_BYTES) return;
    this.#argBytes.release();
    this.#args.forget();
  }

  /** Takes the name and arguments of the next command. Returns what is wrong with them, if anything. */
  setArguments(values: readonly Value[]): string | undefined {
    if (values.length === 0) return 'Please specify at least one argument for this redis lib call';
    const args = this.#args;
    const bytes = this.#argBytes;
    args.clear();
    bytes.length = 0;
    for (let i = 0; i < values.length; i++) {
      const value = values[i];
      const start = bytes.length;
      if (typeof value === 'string') {
        if (start + value.length > MAX_COMMAND_BYTES) throw new OutOfMemory();
        bytes.appendText(value);
      } else if (typeof value !== 'number') return 'Lua redis lib command arguments must be strings or integers';
      else if (Number.isSafeInteger(value)) bytes.appendDecimal(value);
      else bytes.appendText(formatDouble(value));
      args.add(start, bytes.length);
    }
    args.locate(bytes.block, 0);
    return undefined;
  }

  /** Runs the command. Returns why it was refused, or a Hold if it has not ended yet. Its reply is in the client. */
  execute(): string | Hold | undefined {
    const { commands, effects, executor } = this.#parts;
    const command = commands.lookup(this.#args);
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

  /** Whether the caller's user may run the command, or undefined if there is no such command. */
  isPermitted(): boolean | undefined {
    const command = this.#parts.commands.lookup(this.#args);
    return command && (this.#mustBeObeyed || !this.client.user?.denial(command, this.#args));
  }

  #refusal(command: Command): string | undefined {
    if (!command.accepts(this.#args.count)) return 'ERR Wrong number of args calling Redis command from script';
    if (command.isNoScript && !this.allowsAnyCommand) return 'ERR This Redis command is not allowed from script';
    const isForbiddenWrite = this.#isReadOnly && command.hasEffects;
    if (this.#parts.guards.onlyProtects && !isForbiddenWrite) return undefined;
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
