import { randomUUID } from 'node:crypto';
import type { RedisClient } from '../../src/toolkit/index.ts';
import { Link } from '../../src/toolkit/redis/link.ts';
import { eventually } from '../support/sentinel-processes.ts';

/** Long enough that a loaded machine is never taken for an outage. */
export const timeoutMs = 30_000;

export const uniqueName = (): string => randomUUID().slice(0, 8);

/** Runs a command whose first argument is its key, with any client. */
export function call<Reply>(
  redis: RedisClient,
  name: string,
  key: string,
  ...args: (string | number)[]
): Promise<Reply> {
  return new Link(redis, timeoutMs).call(name, key, ...args);
}

export function until(holds: () => unknown): Promise<void> {
  return eventually(String(holds), async () => Boolean(await holds()));
}

/** A place where the code under test stops until the test lets it go on. */
export interface Gate {
  readonly reached: Promise<void>;
  pass(): Promise<void>;
  open(): void;
}

export function gate(): Gate {
  let arrive = (): void => {};
  let open = (): void => {};
  const reached = new Promise<void>((resolve) => (arrive = resolve));
  const opened = new Promise<void>((resolve) => (open = resolve));
  const pass = (): Promise<void> => {
    arrive();
    return opened;
  };
  return { reached, pass, open };
}

/** A source whose next read can be held after it has seen its value, like a slow reply from a database. */
export class Database<Value> {
  readonly rows: Map<string, Value>;
  loads = 0;
  #hold: Gate | undefined;

  constructor(rows: Record<string, Value> = {}) {
    this.rows = new Map(Object.entries(rows));
  }

  holdNextLoad(): Gate {
    this.#hold = gate();
    return this.#hold;
  }

  readonly load = async (id: string): Promise<Value | undefined> => {
    this.loads++;
    const value = this.rows.get(id);
    const hold = this.#hold;
    this.#hold = undefined;
    await hold?.pass();
    return value;
  };
}
