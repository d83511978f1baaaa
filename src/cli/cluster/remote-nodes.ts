import { lookup } from 'node:dns/promises';
import { setMaxListeners } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { type Candidate, viewOf } from '../../cluster/setup/candidate.ts';
import type { Pause } from '../../cluster/setup/join.ts';
import { MIN_MASTERS_FOR_FAILOVER } from '../../cluster/setup/plan.ts';
import { addressOf, connectTo } from '../../platform/endpoint.ts';
import type { Access, Address } from './options.ts';

const POLL_MS = 100;

async function reach({ host, port }: Address, access: Access, signal: AbortSignal): Promise<Candidate> {
  const name = addressOf({ host, port });
  const connection = await connectTo({ host, port, tls: access.tls }, signal);
  const call: Candidate['call'] = async (...command) => {
    try {
      return String((await connection.call(...command)).value);
    } catch (error) {
      throw new Error(`${name}: ${(error as Error).message}`);
    }
  };
  const credentials = [access.user, access.password].filter((part) => part !== undefined);
  // A node that asks for no password needs none.
  if (credentials.length > 0 && (access.user || (await connection.send(['PING'])).type === 'error'))
    await call('AUTH', ...credentials);
  const { address } = await lookup(host, { verbatim: false });
  return { name, ip: address, port, call };
}

/** Connects to nodes for one piece of work, which fails if it outlasts the timeout or `stop` ends it. */
export async function withNodes(
  addresses: readonly Address[],
  access: Access,
  work: (nodes: Candidate[], pause: Pause) => Promise<void>,
  stop?: AbortSignal,
): Promise<void> {
  const ending = new AbortController();
  const signal = stop ? AbortSignal.any([ending.signal, stop]) : ending.signal;
  setMaxListeners(0, signal);
  const deadline = setTimeout(() => ending.abort(), access.timeoutMs);
  let obstacle: string | undefined;
  const pause: Pause = (latest) => {
    obstacle = latest;
    return sleep(POLL_MS, undefined, { signal });
  };
  try {
    await work(await Promise.all(addresses.map((address) => reach(address, access, signal))), pause);
  } catch (error) {
    if (!ending.signal.aborted) throw error;
    throw new Error(`Gave up after ${access.timeoutMs / 1000} s: ${obstacle ?? (error as Error).message}`);
  } finally {
    clearTimeout(deadline);
    ending.abort();
  }
}

/** Each node's role as it is now, one to a line. */
export async function describeCluster(nodes: readonly Candidate[]): Promise<string> {
  const selves = (await Promise.all(nodes.map(viewOf))).map(([self]) => self);
  const nameOf = (id: string): string => nodes[selves.findIndex((self) => self.id === id)]?.name ?? id;
  const lines = selves.map(({ id, masterId, slots }) => {
    const role = masterId ? `replica of ${nameOf(masterId)}` : `master of slots ${slots.join(' ') || '(none)'}`;
    return `${nameOf(id)}  ${role}`;
  });
  const masterCount = selves.filter(({ slots }) => slots.length > 0).length;
  if (masterCount < MIN_MASTERS_FOR_FAILOVER && selves.some(({ masterId }) => masterId))
    lines.push(`With fewer than ${MIN_MASTERS_FOR_FAILOVER} masters, no replica takes over by itself.`);
  const { ip, port } = nodes[0];
  return [...lines, `The cluster is ready: respite cli -c -h ${ip} -p ${port}`].join('\n');
}
