import type { Client } from '../../engine/clients/client.ts';
import type { Connection } from '../../engine/clients/connection.ts';
import type { Command } from '../../engine/dispatch/command.ts';
import { type Guard, POSTPONED, type Verdict } from '../../engine/dispatch/guards.ts';
import type { Engine } from '../../engine/engine.ts';
import type { Args } from '../../protocol/args.ts';
import { decodeUtf8, toByteString } from '../../protocol/bytes.ts';
import { matchesGlob } from '../../protocol/glob.ts';
import { Slice } from '../../protocol/slice.ts';
import { invalidArgument } from '../api-error.ts';
import type { CommandMatcher, Fault, FaultOptions, Faults } from './api.ts';
import { requireKnownOptions } from './options.ts';
import { isObserver } from './pipe.ts';

type Strike = (connection: Connection, args: Args) => Verdict;

interface Rule {
  matches(command: Command, args: Args): boolean;
  readonly strike: Strike;
  readonly times: number;
  hits: number;
}

const MAX_DELAY_MS = 2 ** 31 - 1;

/** The last guard before a client's command runs. It is installed only while there is a fault. */
export class FaultInjector implements Faults {
  readonly #engine: Engine;
  readonly #rules = new Set<Rule>();
  readonly #delayed = new Set<Client>();
  /** Those whose next command has had its delay. */
  #excused = new WeakSet<Client>();

  constructor(engine: Engine) {
    this.#engine = engine;
  }

  fail(match: CommandMatcher, options: Parameters<Faults['fail']>[1] = {}): Fault {
    requireKnownOptions(options, ['error', 'times']);
    if (typeof (options.error ?? '') !== 'string')
      throw invalidArgument("error must be a string, such as 'LOADING try later'");
    const error = toByteString(options.error || 'ERR injected fault');
    return this.#add(match, options, () => error.replace(/[\r\n]/g, ' '));
  }

  delay(match: CommandMatcher, delayMs: number, options: FaultOptions = {}): Fault {
    requireKnownOptions(options, ['times']);
    if (!(delayMs >= 0 && delayMs <= MAX_DELAY_MS))
      throw invalidArgument(`A delay must be from 0 to ${MAX_DELAY_MS} milliseconds: got ${delayMs}`, RangeError);
    const { blocking, timer } = this.#engine;
    return this.#add(match, options, (connection, args) => {
      const { client } = connection;
      const cancel = timer.after(delayMs, () => blocking.release(client));
      const onEnd = (): void => {
        cancel();
        this.#delayed.delete(client);
      };
      connection.requests.postpone(args);
      this.#delayed.add(client);
      this.#excused.add(client);
      blocking.suspend(client, { timeoutMs: 0, onEnd });
      return POSTPONED;
    });
  }

  drop(match: CommandMatcher, options: Parameters<Faults['drop']>[1] = {}): Fault {
    requireKnownOptions(options, ['when', 'times']);
    const { when = 'before' } = options;
    if (when !== 'before' && when !== 'after') throw invalidArgument(`'when' must be 'before' or 'after': got ${when}`);
    const { settled } = this.#engine.dispatcher;
    return this.#add(match, options, (connection) => {
      const close = (): void => {
        settled.unlisten(close);
        connection.close();
      };
      if (when === 'after') return void settled.listen(close);
      close();
      return POSTPONED;
    });
  }

  dropConnections(): number {
    const connections = [...this.#engine.connections.byId.values()].filter(
      ({ client, transport }) => client.kind === 'normal' && transport.kind !== 'memory',
    );
    for (const connection of connections) connection.close();
    return connections.length;
  }

  clear(): void {
    for (const rule of this.#rules) this.#remove(rule);
    for (const client of this.#delayed) this.#engine.blocking.release(client);
  }

  #add(match: CommandMatcher, { times = Number.POSITIVE_INFINITY }: FaultOptions, strike: Strike): Fault {
    if (!(times >= 1) || Math.floor(times) !== times)
      throw invalidArgument(`'times' must be a whole number, 1 or more: got ${times}`, RangeError);
    const rule = { matches: compile(match), strike, times, hits: 0 };
    const remove = (): void => this.#remove(rule);
    // Without the guard, nobody has used up an excuse.
    if (this.#rules.size === 0) this.#excused = new WeakSet(this.#delayed);
    this.#rules.add(rule);
    this.#engine.guards.toggle('fault', this.#guard, true);
    return {
      get hits() {
        return rule.hits;
      },
      remove,
      [Symbol.dispose]: remove,
    };
  }

  #remove(rule: Rule): void {
    this.#rules.delete(rule);
    this.#engine.guards.toggle('fault', this.#guard, this.#rules.size > 0);
  }

  readonly #guard: Guard = (client, command, args) => {
    const { connection } = client;
    // A blocked command that runs again was let through when it came.
    if (!connection || client.kind !== 'normal' || client.wait || this.#excused.delete(client)) return undefined;
    if (isObserver(client)) return undefined;
    for (const rule of this.#rules) {
      try {
        if (!rule.matches(command, args)) continue;
      } catch (error) {
        return `ERR A fault's matcher threw: ${String(error).replace(/[^ -~]/g, ' ')}`;
      }
      if (++rule.hits === rule.times) this.#remove(rule);
      return rule.strike(connection, args);
    }
    return undefined;
  };
}

function compile(match: CommandMatcher): Rule['matches'] {
  if (typeof match === 'function')
    return (_command, args) =>
      match([args.text(0).toUpperCase(), ...args.range(1).map((word) => decodeUtf8(word.toBuffer()))]);
  if (typeof match !== 'string' || match.trim() === '')
    throw invalidArgument("A fault needs a function or a command to match, such as 'GET' or 'SET user:*'");
  const words = toByteString(match.trim()).split(/ +/);
  return ({ name }, args) => {
    // Names are read in any letter case, a subcommand's too.
    const names = name.split('|');
    const matchesWord = (glob: string, at: number): boolean =>
      at < names.length
        ? matchesGlob(Slice.of(glob.toLowerCase()), Slice.of(names[at]))
        : matchesGlob(Slice.of(glob), args.at(at));
    return args.count >= words.length && words.every(matchesWord);
  };
}
