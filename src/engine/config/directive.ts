import { fromByteString } from '../../protocol/bytes.ts';
import { ConfigError } from './setting-types.ts';

/** A line of a config file that is no setting: CONFIG does not know it, and it may repeat, as `user` does. */
export interface DirectiveSpec {
  readonly name: string;
  readonly summary: string;
  readonly syntax: string;
  /** Its words are left out of error messages. */
  readonly isSecret?: boolean;
}

export function directive(spec: DirectiveSpec): DirectiveSpec {
  return spec;
}

/** Where a directive was written. */
export interface Place {
  /** A file's path, or words such as "the command line". */
  readonly source: string;
  readonly lineNumber: number;
  /** The line as it may be shown. */
  readonly text: string;
  /** What else an error should say of it, with a space in front. */
  readonly hint?: string;
  /** Whether an `include` led here. */
  readonly isIncluded?: boolean;
}

/** A mistake in the configuration that a server starts with. The message is the whole report. */
export class ConfigFileError extends Error {
  constructor({ source, lineNumber, text, hint }: Place, cause: string) {
    const shown = fromByteString(`>>> '${text}'\n${cause}${hint ? `\n${hint.trim()}` : ''}`);
    super(`Reading the configuration file, at line ${lineNumber} of ${source}\n${shown}`);
  }
}

/** Runs what takes a line, and adds the line's place to a ConfigError. */
export function atPlace(place: Place | undefined, take: () => void): void {
  try {
    take();
  } catch (error) {
    throw place && error instanceof ConfigError ? new ConfigFileError(place, error.message) : error;
  }
}

/** One server's lines for a directive. */
export class Directive {
  readonly spec: DirectiveSpec;
  /** What CONFIG REWRITE puts in place of these lines, each without the name. Without it they are kept. */
  rewrite: (() => string[][]) | undefined = undefined;
  readonly #lines: { readonly words: readonly string[]; readonly place: Place | undefined }[] = [];

  constructor(spec: DirectiveSpec) {
    this.spec = spec;
  }

  add(words: readonly string[], place: Place | undefined): void {
    this.#lines.push({ words, place });
  }

  /** Hands over the words after the name, line by line. A ConfigError from `take` stops the start-up. */
  forEach(take: (words: readonly string[], place: Place | undefined) => void): void {
    for (const { words, place } of this.#lines) atPlace(place, () => take(words, place));
  }
}
