import type { RespValue } from '../protocol/reply-parser.ts';

/** Where a cluster node sends a client. An empty host means the one it is talking to. */
export interface Redirection {
  readonly isAsk: boolean;
  readonly slot: number;
  readonly host: string;
  readonly port: number;
}

export function redirectionIn(reply: RespValue): Redirection | undefined {
  const match = reply.type === 'error' && /^(MOVED|ASK) (\d+) (\S*):(\d+)$/.exec(reply.value);
  // A node that has no host name to give says "?".
  if (!match || match[3] === '?') return undefined;
  return { isAsk: match[1] === 'ASK', slot: Number(match[2]), host: match[3], port: Number(match[4]) };
}
