import type { Command } from '../../src/engine/dispatch/command.ts';
import type { Engine } from '../../src/engine/engine.ts';
import type { Database } from '../../src/keyspace/database.ts';
import type { Slice } from '../../src/protocol/slice.ts';
import { keyFingerprint } from './fingerprint.ts';

// These limits keep tests with very many commands, keys or elements quick.
/** The keys of a server's first so many calls of each command are compared. */
const COMPARED_CALLS = 64;
const COMPARED_KEYS = 16;
/** A longer value is compared by its length and TTL alone. */
const COMPARED_LENGTH = 200;

/**
 * Watches a server for handlers that go around the write gate: those that change a key without reporting it, and
 * those that report a change without the `write` flag. Returns the list that their faults are added to.
 */
export function checkWriteGate({ executor, keyspace: { databases, gate } }: Engine): string[] {
  const faults: string[] = [];
  const calls = new Map<Command, number>();
  let reported = new Set<string>();
  const noteChange = (dbIndex: number, key: Slice) => void reported.add(`${dbIndex} ${key}`);
  for (const db of databases) {
    const changedUnwatched = db.changedUnwatched.bind(db);
    db.changedUnwatched = (value, count) => {
      changedUnwatched(value, count);
      noteChange(db.index, db.keyOf(value));
    };
  }

  let started = 0;
  const execute = executor.execute.bind(executor);
  executor.execute = (client, command, args) => {
    const { db } = client;
    const { dirty } = gate;
    const serial = ++started;
    const call = (calls.get(command) ?? 0) + 1;
    calls.set(command, call);
    const references = call <= COMPARED_CALLS ? [...(command.keysIn(args) ?? [])].slice(0, COMPARED_KEYS) : [];
    const keys = references.map(({ index }) => args.at(index).copy());
    const before = keys.map((key) => stateOf(db, key));
    reported = new Set();
    gate.keyChanged.toggle(noteChange, keys.length > 0);
    const hold = execute(client, command, args);
    gate.keyChanged.unlisten(noteChange);
    // The commands inside a transaction or a script answer for themselves, and DEBUG may do as it likes.
    if (hold || started !== serial || command.name === 'debug') return hold;
    if (gate.dirty !== dirty && !command.hasEffects) faults.push(`${command.name} writes without the write flag`);
    keys.forEach((key, i) => {
      if (!reported.has(`${db.index} ${key}`) && stateOf(db, key) !== before[i])
        faults.push(`${command.name} changed '${key}' without db.changed`);
    });
    return undefined;
  };
  return faults;
}

function stateOf(db: Database, key: Slice): string | undefined {
  const value = db.stored(key);
  if (!value) return undefined;
  return value.length <= COMPARED_LENGTH ? keyFingerprint(db, value) : `${value.length} ${db.expiryOf(value)}`;
}
