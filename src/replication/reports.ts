import { type CommandSpec, command } from '../engine/dispatch/command.ts';
import type { Engine } from '../engine/engine.ts';
import type { InfoFields } from '../engine/reporting/info.ts';
import type { Reply } from '../protocol/reply.ts';
import type { History } from './history.ts';
import type { Failover } from './master/failover.ts';
import type { Replicas } from './master/replicas.ts';
import type { Transfer } from './replica/transfer.ts';
import type { Upstream } from './replica/upstream.ts';
import { type Address, replicaAnnounced, replicaPriority, replicaReadOnly } from './settings.ts';

export interface ReportParts extends Pick<Engine, 'config' | 'timer'> {
  readonly history: History;
  readonly replicas: Replicas;
  readonly upstream: Upstream;
  readonly failover: Failover;
  healthFields(): InfoFields;
}

function transferFields(transfer: Transfer | undefined, idleSeconds: number): InfoFields {
  const { sizeBytes = transfer ? 0 : -1, receivedBytes = 0 } = transfer ?? {};
  return {
    master_sync_total_bytes: sizeBytes,
    master_sync_read_bytes: receivedBytes,
    master_sync_left_bytes: sizeBytes - receivedBytes,
    master_sync_perc: (sizeBytes > 0 ? (receivedBytes * 100) / sizeBytes : 0).toFixed(2),
    master_sync_last_io_seconds_ago: idleSeconds,
  };
}

function linkFields({ host, port }: Address, { config, history, timer, upstream }: ReportParts): InfoFields {
  const { link, state, downSinceMs, canResume } = upstream;
  const secondsSince = (ms: number | undefined): number =>
    ms === undefined ? -1 : Math.floor((timer.nowMs() - ms) / 1000);
  const isUp = state === 'connected';
  const offset = isUp || canResume ? history.offset : 1;
  return {
    master_host: host,
    master_port: port,
    master_link_status: isUp ? 'up' : 'down',
    master_last_io_seconds_ago: isUp ? secondsSince(link?.lastHeardMs) : -1,
    master_sync_in_progress: state === 'sync' ? 1 : 0,
    slave_read_repl_offset: offset + (link?.stream?.unappliedBytes ?? 0),
    slave_repl_offset: offset,
    ...(state === 'sync' ? transferFields(link?.transfer, secondsSince(link?.lastHeardMs)) : {}),
    ...(isUp ? {} : { master_link_down_since_seconds: secondsSince(downSinceMs) }),
    ...(history.divergence !== undefined && { master_stream_error: history.divergence }),
    // No sentinel promotes a replica of priority 0.
    slave_priority: history.divergence === undefined ? config.of(replicaPriority).value : 0,
    slave_read_only: Number(config.of(replicaReadOnly).value),
    replica_announced: Number(config.of(replicaAnnounced).value),
  };
}

/** INFO's Replication section. */
export function replicationFields(parts: ReportParts): InfoFields {
  const { history, replicas, upstream, failover } = parts;
  const { backlog } = history;
  const replicaLines = replicas.all.map(({ ip, introduction, state, ackedOffset, lagSeconds }, index) => [
    `slave${index}`,
    // A replica chooses its own address, which must not pose as further fields.
    `ip=${ip.replace(/[,=]/g, '_')},port=${introduction.listeningPort},state=${state},offset=${Math.max(0, ackedOffset)},lag=${lagSeconds}`,
  ]);
  return {
    role: upstream.master ? 'slave' : 'master',
    ...(upstream.master ? linkFields(upstream.master, parts) : {}),
    connected_slaves: replicas.all.length,
    ...parts.healthFields(),
    ...Object.fromEntries(replicaLines),
    master_failover_state: failover.state,
    master_replid: history.id,
    master_replid2: history.previousId,
    master_repl_offset: history.offset,
    second_repl_offset: history.previousIdLimit,
    repl_backlog_active: backlog ? 1 : 0,
    repl_backlog_size: history.backlogBytes,
    repl_backlog_first_byte_offset: backlog ? backlog.startOffset + 1 : 0,
    repl_backlog_histlen: backlog ? backlog.endOffset - backlog.startOffset : 0,
  };
}

function describeMaster(reply: Reply, { history, replicas: { online } }: ReportParts): void {
  reply.array(3);
  reply.text('master');
  reply.integer(history.offset);
  reply.array(online.length);
  for (const { ip, introduction, ackedOffset } of online)
    reply.texts([ip, String(introduction.listeningPort), String(Math.max(0, ackedOffset))]);
}

export function roleCommand(parts: ReportParts): CommandSpec {
  return command({
    name: 'role',
    summary: 'Tell whether this is a master or a replica, and how far replication has got.',
    since: '2.8.12',
    arity: 1,
    flags: ['noscript', 'loading', 'stale', 'fast'],
    categories: ['admin', 'dangerous'],
    run({ reply }) {
      const { master, state } = parts.upstream;
      if (!master) return describeMaster(reply, parts);
      reply.array(5);
      reply.text('slave');
      reply.text(master.host);
      reply.integer(master.port);
      reply.text(state);
      reply.integer(state === 'connected' ? parts.history.offset : -1);
    },
  });
}
