import type { Log } from './host.ts';

/** Stands for the bulk of a feature, which a server that never uses it neither loads nor installs. */
export interface Deferred<Part> {
  /** In lower case. The name of each of its commands starts with one of these. */
  readonly prefixes: readonly string[];
  load(): Part;
}

/** The features that have yet to be installed. Whoever misses a command or a type asks here, and looks again. */
export class DeferredFeatures<Part> {
  readonly #waiting: Set<Deferred<Part>>;
  readonly #install: (part: Part) => void;
  readonly #log: Log;

  constructor(all: Iterable<Deferred<Part>>, install: (part: Part) => void, log: Log) {
    this.#waiting = new Set(all);
    this.#install = install;
    this.#log = log;
  }

  /** Installs those that may have the command, or without a name all. */
  readonly install = (commandName?: string): void => {
    for (const deferred of this.#waiting) {
      if (commandName !== undefined && !deferred.prefixes.some((prefix) => commandName.startsWith(prefix))) continue;
      const part = this.#load(deferred);
      if (!part) continue;
      this.#waiting.delete(deferred);
      this.#install(part);
    }
  };

  /** Its file may be gone, or the process out of descriptors. Then its commands are unknown, until a later try works. */
  #load({ prefixes, load }: Deferred<Part>): Part | undefined {
    try {
      return load();
    } catch (error) {
      this.#log('warning', `Can't load the commands that start with ${prefixes.join(', ')}: ${error}`);
      return undefined;
    }
  }
}
