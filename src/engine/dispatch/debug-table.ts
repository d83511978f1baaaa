import type { Call } from './call.ts';
import type { Hold } from './command.ts';

/** A subcommand of DEBUG. As in Redis these are not in the command table, and all share DEBUG's flags. */
export interface DebugSpec {
  /** In lower case. */
  readonly name: string;
  readonly summary: string;
  readonly syntax?: string;
  /** Counts DEBUG and the name too; if negative, at least that many. */
  readonly arity: number;
  run(call: Call): void | Hold;
}

export class DebugTable {
  readonly byName = new Map<string, DebugSpec>();

  add(...specs: DebugSpec[]): void {
    for (const spec of specs) this.byName.set(spec.name, spec);
  }
}
