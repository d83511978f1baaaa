import type { Args } from '../../protocol/args.ts';
import type { Client } from '../clients/client.ts';
import type { Command } from './command.ts';

/** The checks between finding a command and running it, in Redis's order. */
const STAGES = [
  'time',
  'auth',
  'acl',
  'slot',
  'clients',
  'memory',
  'disk',
  'role',
  'mode',
  'loading',
  'pause',
  'fault',
] as const;

export type GuardStage = (typeof STAGES)[number];

/** The guard has blocked the client, and will have its command dispatched again. */
export const POSTPONED = Symbol('postponed');

/** An error that refuses the command, or undefined to let it pass. */
export type Verdict = string | typeof POSTPONED | undefined;

export type Guard = (client: Client, command: Command, args: Args) => Verdict;

/** Every command pays for every guard, so a feature installs its own only while it has something to refuse. */
export class Guards {
  /** As on a server with nothing special going on. */
  isEmpty = true;
  #entries: readonly { readonly stage: GuardStage; readonly guard: Guard }[] = [];

  /** Installs or removes a guard. */
  toggle(stage: GuardStage, guard: Guard, wanted: boolean): void {
    const entries = this.#entries.filter((entry) => entry.guard !== guard);
    if (wanted) entries.push({ stage, guard });
    this.#entries = entries.sort((a, b) => STAGES.indexOf(a.stage) - STAGES.indexOf(b.stage));
    this.isEmpty = entries.length === 0;
  }

  /** Asks all guards, or those of one stage. */
  check(client: Client, command: Command, args: Args, stage?: GuardStage): Verdict {
    const entries = this.#entries;
    for (let i = 0; i < entries.length; i++) {
      const entry = entries[i];
      if (stage !== undefined && entry.stage !== stage) continue;
      // Who may send a command never depends on the flags of its script, and finding those has a cost.
      const verdict = entry.guard(client, entry.stage === 'acl' ? command : command.asCalled(args), args);
      if (verdict !== undefined) return verdict;
    }
    return undefined;
  }
}
