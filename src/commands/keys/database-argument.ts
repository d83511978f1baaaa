import type { Database } from '../../keyspace/database.ts';
import type { Args } from '../../protocol/args.ts';
import { CommandError } from '../../protocol/command-error.ts';

const NO_SUCH_DATABASE = new CommandError('ERR DB index is out of range');

/** A node of a cluster has only database 0. */
export function refuseInCluster({ keys }: Database, commandName: string): void {
  if (keys.slotting) throw new CommandError(`ERR ${commandName} is not allowed in cluster mode`);
}

/** A database's number, before it is known to exist. */
export function databaseIndexAt(args: Args, index: number, error?: CommandError): number {
  return args.integerIn(index, -(2 ** 31), 2 ** 31 - 1, error);
}

export function databaseNumbered(databases: readonly Database[], index: number): Database {
  if (index < 0 || index >= databases.length) throw NO_SUCH_DATABASE;
  return databases[index];
}

export function databaseAt(databases: readonly Database[], args: Args, index: number): Database {
  return databaseNumbered(databases, databaseIndexAt(args, index));
}
