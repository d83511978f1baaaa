import { encodeLatin1 } from '../protocol/bytes.ts';
import type { CommandPart } from '../protocol/encode-command.ts';
import type { RespValue } from '../protocol/reply-parser.ts';
import { formatRaw } from './format-reply.ts';
import { nameText } from './name-text.ts';

/** A server that answers commands in order, over a socket or in this process. */
export interface Responder {
  send(command: readonly CommandPart[]): Promise<RespValue>;
}

/** An error reply rejects, with a message for the user. */
export async function ask(server: Responder, command: string, ...args: CommandPart[]): Promise<RespValue> {
  return accepted(command, await server.send([command, ...args]));
}

export interface Credentials {
  readonly user?: string | undefined;
  readonly password?: string | undefined;
}

export async function logIn(server: Responder, { user, password }: Credentials): Promise<void> {
  // The password may be meant for another server, and one that asks for none would refuse it.
  if (password !== undefined && (user !== undefined || (await server.send(['PING'])).type === 'error'))
    await ask(server, 'AUTH', ...(user === undefined ? [] : [user]), password);
}

export function accepted(command: string, reply: RespValue): RespValue {
  if (reply.type === 'error') throw refusal(command, reply.value);
  return reply;
}

export function refusal(command: string, error: string): Error {
  if (error.startsWith('NOAUTH'))
    return new Error('The server needs a password: put it in the URL, or in the REDISCLI_AUTH variable');
  return new Error(`The server refused ${command}: ${printable(error)}`);
}

/** The `name:value` lines of INFO or CLUSTER INFO. */
export function fieldsIn(report: RespValue): Map<string, string> {
  return new Map(Array.from(formatRaw(report).matchAll(/^(\w+):(.*)$/gm), ([, name, value]) => [name, value]));
}

/** The number of keys in each database that has any, from INFO's fields. */
export function databaseSizes(info: ReadonlyMap<string, string>): Map<number, number> {
  const databases = [...info].filter(([name]) => /^db\d+$/.test(name));
  return new Map(databases.map(([name, value]) => [Number(name.slice(2)), Number(/keys=(\d+)/.exec(value)?.[1])]));
}

export function countKeys(info: ReadonlyMap<string, string>): number {
  return [...databaseSizes(info).values()].reduce((sum, keys) => sum + keys, 0);
}

export function printable(latin1: string): string {
  return nameText(encodeLatin1(latin1));
}
