import type { Address } from '../config/names.ts';
import { MAX_PORT, parseCount } from '../config/options.ts';

/** What a sentinel needs of a server's INFO. */
export interface Report {
  readonly runId: string;
  readonly role: 'master' | 'slave';
  readonly replicas: readonly Address[];
  /** The rest is what a replica says. */
  readonly master: Address | undefined;
  readonly isLinkUp: boolean;
  /** Negative if the link has never been up. */
  readonly linkDownMs: number;
  readonly priority: number;
  readonly offset: number;
  readonly isAnnounced: boolean;
}

export const NO_REPORT: Report = {
  runId: '',
  role: 'slave',
  replicas: [],
  master: undefined,
  isLinkUp: false,
  linkDownMs: 0,
  priority: 100,
  offset: 0,
  isAnnounced: true,
};

const WANTED_LINE = /\n(run_id|role|master_(?:host|port|link_\w+)|slave\w+|replica_announced):([^\r\n]*)/g;

/** A master does not mention its priority or whether it is announced, so those stay as `earlier` has them. */
export function parseReport(info: string, earlier: Report): Report | undefined {
  const fields = new Map<string, string>();
  const replicas: Address[] = [];
  for (const [, name, value] of info.matchAll(WANTED_LINE)) {
    const replica = /^slave\d/.test(name) ? /^ip=([^,]+),port=(\d+)/.exec(value) : null;
    const port = replica ? parseCount(replica[2], 1, MAX_PORT) : undefined;
    if (replica && port) replicas.push({ host: replica[1], port });
    else fields.set(name, value);
  }
  const role = fields.get('role');
  if (role !== 'master' && role !== 'slave') return undefined;
  const number = (name: string, otherwise: number): number => {
    const value = Number(fields.get(name));
    return Number.isSafeInteger(value) ? value : otherwise;
  };
  const runId = fields.get('run_id') ?? '';
  const host = fields.get('master_host');
  return {
    runId,
    role,
    replicas,
    master: role === 'slave' && host !== undefined ? { host, port: number('master_port', 0) } : undefined,
    isLinkUp: fields.get('master_link_status') === 'up',
    linkDownMs: number('master_link_down_since_seconds', 0) * 1000,
    priority: number('slave_priority', earlier.priority),
    offset: number('slave_repl_offset', runId === earlier.runId ? earlier.offset : 0),
    isAnnounced: number('replica_announced', Number(earlier.isAnnounced)) !== 0,
  };
}
