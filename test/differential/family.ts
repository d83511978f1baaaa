import type { Client } from './client.ts';
import type { Argument, Draw } from './draw.ts';
import type { Shape, View } from './shape.ts';

/** A command with its arguments, in latin1. */
export type Words = readonly string[];

export type Generate = (draw: Draw) => Argument[];

export interface Generator {
  /** The arguments after the command's name. */
  args: Generate;
  /** How often it is drawn, beside others of its family. The default is 1. */
  weight?: number;
  /** Hides what is unspecified in a reply. Errors are compared as they are. */
  view?: (reply: Shape, words: Words) => Shape;
  /** Hides, as well, what Redis 7.0 answers otherwise than 7.4. */
  legacyView?: View;
  /** Hides, as well, what a later Redis answers otherwise than respite, on purpose. */
  modernView?: View;
  /** Hides, as well, what a restart or a replica does not keep. */
  reloadedView?: View;
  /** Whether it may wait for a timeout, which makes it rare in pipelines, as a probe is. */
  waits?: boolean;
  /** The commands to send in its place, itself among them, where it needs company to have one outcome. */
  expand?: (words: Words, modern: boolean) => Words[];
  /** Runs a command that takes more than one exchange to judge, and returns what is compared. Skipped in MULTI. */
  probe?: (client: Client, words: Words) => Promise<Shape>;
}

/** Generators by the name that COMMAND gives: `get`, or `client|kill`. */
export type Family = Record<string, Generate | Generator>;

export function hasWord(words: Words, word: string): boolean {
  return words.some((candidate) => candidate.toUpperCase() === word);
}
