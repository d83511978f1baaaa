import type { Command } from '../engine/dispatch/command.ts';
import { encodeLatin1, viewOf } from '../protocol/bytes.ts';

export const WORD_BYTES = 4;
const MAX_LITERAL_BYTES = 64;

/** An argument that has been something other than one of the script's keys. */
export const ANY_VALUE = -1;
/** One that has been a key each time is this, less the index of the key that it last was. */
export const FIRST_KEY = -2;

/** What the calls from one place in a script have in common. */
export class CallPlan {
  /** For each argument ANY_VALUE, a key, or the length of a literal, which is followed by its bytes in words. */
  readonly steps: number[] = [];
  /** Known after the first call, if the name is a literal and no subcommand follows. */
  command: Command | undefined = undefined;
  readonly #hasLiteralName: boolean;

  constructor(literals: readonly (string | undefined)[]) {
    this.#hasLiteralName = literals[0] !== undefined;
    for (const literal of literals) {
      if (literal === undefined) this.steps.push(FIRST_KEY);
      else if (literal.length > MAX_LITERAL_BYTES) this.steps.push(ANY_VALUE);
      else this.#addLiteral(literal);
    }
  }

  /** Takes the command that one call has named, and keeps it if every call must name the same. */
  learn(command: Command | undefined): void {
    if (this.#hasLiteralName && command && !command.parent && command.subcommands.length === 0) this.command = command;
  }

  #addLiteral(literal: string): void {
    this.steps.push(literal.length);
    const padded = viewOf(encodeLatin1(literal.padEnd(literal.length + WORD_BYTES, '\0')));
    for (let at = 0; at < literal.length; at += WORD_BYTES) this.steps.push(padded.getInt32(at, true));
  }
}
