import { describe } from 'vitest';
import { describeWithRedis } from './interop.ts';
import { type Executable, REDIS } from './server-process.ts';

// REDIS_SERVER    a redis-server of 7.0, if that is not the one on PATH
// REDIS_8_SERVER  a redis-server of 8.6
// VALKEY_SERVER   a valkey-server of 9.1

/** A real server, by the name that the docs give it. */
export interface Peer {
  name: string;
  executable: Executable;
}

/** Declares tests once for Redis 8.6 and once for Valkey 9.1. Those of a server that is not named are skipped. */
export function describeWithNewerPeers(title: string, body: (peer: Peer) => void): void {
  for (const [name, variable] of [
    ['Redis 8.6', 'REDIS_8_SERVER'],
    ['Valkey 9.1', 'VALKEY_SERVER'],
  ]) {
    const program = process.env[variable] ?? '';
    const declare = () => body({ name, executable: [program] });
    if (program) describe(`${title} ${name}`, declare);
    else describe.skip(`${title} ${name} (needs ${variable})`, declare);
  }
}

/** The same, and once for Redis 7.0, which CI must have. */
export function describeWithPeers(title: string, body: (peer: Peer) => void): void {
  describeWithRedis(`${title} Redis 7.0`, () => body({ name: 'Redis 7.0', executable: REDIS }));
  describeWithNewerPeers(title, body);
}
