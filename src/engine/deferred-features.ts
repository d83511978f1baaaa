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

  constructor(all: Iterable<Deferred<Part>>, install: (part: Part) => void) {
    this.#waiting = new Set(all);
    this.#install = install;
  }

  /** Installs those that may have the command, or without a name all. */
  readonly install = (commandName?: string): void => {
    for (const deferred of this.#waiting) {
      if (commandName !== undefined && !deferred.prefixes.some((prefix) => commandName.startsWith(prefix))) continue;
      const part = deferred.load();
      this.#waiting.delete(deferred);
      this.#install(part);
    }
  };
}
