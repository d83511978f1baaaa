import type { Connection } from './connection.ts';

/** Connections by name, each opened on first use and again after it is lost. */
export class ConnectionPool {
  readonly #limit: number;
  /** The one used longest ago comes first. */
  readonly #entries = new Map<string, { opening: Promise<Connection>; opened?: Connection }>();
  #isClosed = false;

  constructor(limit = Number.POSITIVE_INFINITY) {
    this.#limit = limit;
  }

  isOpen(name: string): boolean {
    return this.#entries.get(name)?.opened?.isOpen ?? false;
  }

  async get(name: string, open: () => Promise<Connection>): Promise<Connection> {
    if (this.#isClosed) throw new Error('The connection is closed');
    const known = this.#entries.get(name);
    const entry = known && known.opened?.isOpen !== false ? known : { opening: open(), opened: undefined };
    this.#entries.delete(name);
    this.#entries.set(name, entry);
    if (this.#entries.size > this.#limit) this.drop(this.#entries.keys().next().value as string);
    try {
      entry.opened = await entry.opening;
      return entry.opened;
    } catch (error) {
      if (this.#entries.get(name) === entry) this.#entries.delete(name);
      throw error;
    }
  }

  drop(name: string): void {
    // Whoever asked for it hears of a failure to open.
    this.#entries.get(name)?.opening.then(
      (connection) => connection.close(),
      () => {},
    );
    this.#entries.delete(name);
  }

  close(): void {
    this.#isClosed = true;
    for (const name of [...this.#entries.keys()]) this.drop(name);
  }
}
