import { hasForeignPattern } from '../../commands/sort/options.ts';
import { ANY_SLOT, type Client, NO_SLOT } from '../../engine/clients/client.ts';
import type { Command } from '../../engine/dispatch/command.ts';
import type { Engine } from '../../engine/engine.ts';
import type { Args } from '../../protocol/args.ts';
import { slotOf } from '../../protocol/slots.ts';
import type { Scripting } from '../../scripting/feature.ts';
import { compatibilitySampleRatio } from '../settings.ts';

type CheckParts = Pick<Engine, 'config' | 'executor' | 'info' | 'keyspace' | 'stats'>;

/** Counts the requests to a standalone server that a cluster would refuse, for those who plan to move to one. */
export class CompatibilityCheck {
  readonly #engine: CheckParts;
  readonly #scripting: Scripting;
  #count = 0;
  /** Whether the running request is in the sample, and has not been counted yet. */
  #isChecking = false;
  /** The slot of its keys so far. */
  #slot = NO_SLOT;

  constructor(engine: CheckParts, scripting: Scripting) {
    this.#engine = engine;
    this.#scripting = scripting;
  }

  install(): void {
    const { config, executor, info, stats } = this.#engine;
    const ratio = config.of(compatibilitySampleRatio);
    ratio.follow((percent) => {
      this.#isChecking = false;
      executor.starting.toggle(this.#onStarting, percent > 0);
    });
    this.#scripting.standaloneScriptRan.listen(this.#countRequest);
    info.add('Stats', () => ({ ...(ratio.value > 0 && { cluster_incompatible_ops: this.#count }) }));
    stats.wasReset.listen(() => {
      this.#count = 0;
    });
  }

  readonly #onStarting = (client: Client, command: Command, args: Args): void => {
    const { config, executor, keyspace } = this.#engine;
    if (executor.depth === 1) {
      const isSampled = keyspace.gate.store.random.below(100) < config.of(compatibilitySampleRatio).value;
      // A blocked command was checked when it arrived.
      this.#isChecking = isSampled && !client.mustBeObeyed && !client.wait;
      this.#slot = NO_SLOT;
    }
    if (this.#isChecking && (needsOneServer(command, args) || this.#crossesSlots(client, command, args)))
      this.#countRequest();
  };

  readonly #countRequest = (): void => {
    if (this.#isChecking) this.#count++;
    this.#isChecking = false;
  };

  #crossesSlots(client: Client, command: Command, args: Args): boolean {
    // Such a script may use another slot in each of its commands.
    const isFree = client.slot === ANY_SLOT;
    let slot = isFree ? NO_SLOT : this.#slot;
    for (const { index } of command.keysIn(args) ?? []) {
      const keySlot = slotOf(args.at(index));
      if (slot !== NO_SLOT && slot !== keySlot) return true;
      slot = keySlot;
    }
    if (!isFree) this.#slot = slot;
    return false;
  }
}

/** Whether a command uses another database than the first, or reads keys of any slot by a pattern. */
function needsOneServer({ name }: Command, args: Args): boolean {
  if (name === 'select') return !args.is(1, '0');
  if (name === 'sort' || name === 'sort_ro') return hasForeignPattern(args);
  if (name !== 'copy') return name === 'move' || name === 'swapdb';
  for (let i = 3; i < args.count; i++) if (args.is(i, 'db') && !args.is(i + 1, '0')) return true;
  return false;
}
