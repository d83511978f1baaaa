import type { Directive } from '../../engine/config/directive.ts';

/** The words after "sentinel". */
export type Line = readonly string[];

/** `unset option master` cancels what included files say of that. */
export const UNSET = 'unset';

/** Valkey's files say "primary". */
export function optionOf([word = '']: Line): string {
  return word.toLowerCase().replace(/^primary-/, 'master-');
}

/** What a line is about: its option and, if it has one, its master. */
export function topicOf(line: Line): string {
  if (isUnset(line)) return `${optionOf(line.slice(1))} ${line[2]}`;
  return `${optionOf(line)} ${isAboutMaster(line) ? line[1] : ''}`;
}

function isUnset(line: Line): boolean {
  return line.length === 3 && optionOf(line) === UNSET;
}

function isAboutMaster(line: Line): boolean {
  return line.length > 2;
}

/**
 * The lines that a sentinel starts with, by topic. It rewrites only its own file, so what that says is newer
 * than what an included file says, or than what the command line says of a master.
 */
export class ConfigTopics {
  /** Where each topic first comes in its own file. */
  readonly ranks = new Map<string, number>();
  /** The lines from anywhere else. */
  readonly outside = new Map<string, Line[]>();
  readonly #lines: Directive;
  readonly #file: string;

  constructor(lines: Directive, file: string) {
    this.#lines = lines;
    this.#file = file;
    lines.forEach((line, place) => {
      const topic = topicOf(line);
      if (place?.source === file) this.ranks.set(topic, this.ranks.get(topic) ?? this.ranks.size);
      else if (!this.outside.get(topic)?.push(line)) this.outside.set(topic, [line]);
    });
  }

  /** Hands over the lines that count. A ConfigError from `take` stops the start-up. */
  forEach(take: (line: Line) => void): void {
    this.#lines.forEach((line, place) => {
      const yields = place?.source !== this.#file && (place?.isIncluded || isAboutMaster(line));
      const isSuperseded = yields && this.ranks.has(topicOf(line));
      if (!isSuperseded && !isUnset(line)) take(line);
    });
  }
}
