import { isMap, isSet, isUint8Array } from 'node:util/types';
import type { RedisOptions } from 'ioredis';
import type { CommandPart } from '../../protocol/encode-command.ts';
import { invalidArgument } from '../server-access.ts';
import { serverAt } from './servers.ts';

/** Writes ioredis-mock's option `data` to a client's database, ahead of the client's own commands. */
export function seed(options: RedisOptions, data: unknown): Promise<unknown> {
  if (typeof data !== 'object' || data === null || Array.isArray(data) || isMap(data))
    throw invalidArgument('data must be an object of keys and values');
  const writes = Object.entries(data).flatMap(([name, value]): CommandPart[][] => {
    const key = `${options.keyPrefix ?? ''}${name}`;
    const [command, words] = writeOf(value);
    if (!words.every(isWord))
      throw invalidArgument(`data['${name}'] must be a string, a number or a Buffer, or a flat collection of them`);
    const removal = ['DEL', key];
    return words.length > 0 ? [removal, [command, key, ...words]] : [removal];
  });
  const commands = [['SELECT', options.db ?? 0], ...writes, ['SELECT', 0]];
  return serverAt(options).then((server) => Promise.all(commands.map((command) => server.call(...command))));
}

function writeOf(value: unknown): [command: string, words: unknown[]] {
  if (typeof value !== 'object' || value === null || isUint8Array(value)) return ['SET', [asWord(value)]];
  if (Array.isArray(value)) return ['RPUSH', value.map(asWord)];
  if (isSet(value)) return ['SADD', Array.from(value, asWord)];
  // ioredis-mock keeps a sorted set as a Map of each member to its `{ score, value }`.
  if (isMap(value)) return ['ZADD', [...value].flatMap(([member, entry]) => [Object(entry).score ?? entry, member])];
  return ['HSET', Object.entries(value).flat().map(asWord)];
}

function asWord(value: unknown): unknown {
  return typeof value === 'boolean' ? String(value) : value;
}

function isWord(value: unknown): value is CommandPart {
  return ['string', 'number', 'bigint'].includes(typeof value) || isUint8Array(value);
}
