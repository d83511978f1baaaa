import type { ReplyTree } from '../../commands/reply-tree.ts';
import type { DataNode } from '../monitoring/data-node.ts';
import type { Group } from '../monitoring/group.ts';
import type { Instance } from '../monitoring/instance.ts';
import type { Peer } from '../monitoring/peer.ts';

/** Clients read some of these by position, so the order is Redis's. */
type Fields = Record<string, string | number | bigint | undefined>;

/** Whole milliseconds since a moment, or 0 if there has been none. */
export function ageMs({ self }: Group, sinceMs: number | undefined): number {
  return sinceMs !== undefined && Number.isFinite(sinceMs) ? Math.floor(self.timer.nowMs() - sinceMs) : 0;
}

export function describeMaster(group: Group): ReplyTree {
  const { master, failover, options } = group;
  const flags = {
    failover_in_progress: failover !== undefined,
    force_failover: failover?.isForced,
    script_kill_sent: master.isScriptKillSent,
    master_reboot: master.rebootedAtMs !== undefined,
  };
  return asText({
    ...commonFields(master, flags),
    ...reportFields(master),
    'config-epoch': group.configEpoch,
    'num-slaves': group.replicas.length,
    'num-other-sentinels': group.peers.length,
    quorum: options.quorum,
    'failover-timeout': options['failover-timeout'],
    'parallel-syncs': options['parallel-syncs'],
    'notification-script': options['notification-script'] || undefined,
    'client-reconfig-script': options['client-reconfig-script'] || undefined,
  });
}

export function describeReplica(replica: DataNode): ReplyTree {
  const { report, group } = replica;
  const progress = group.failover?.realignment?.progress.get(replica);
  const flags = {
    promoted: group.failover?.chosen === replica,
    ...(progress && { [progress]: true }),
    script_kill_sent: replica.isScriptKillSent,
  };
  return asText({
    ...commonFields(replica, flags),
    ...reportFields(replica),
    'master-link-down-time': report.linkDownMs,
    'master-link-status': report.isLinkUp ? 'ok' : 'err',
    'master-host': report.master?.host ?? '?',
    'master-port': report.master?.port ?? 0,
    'slave-priority': report.priority,
    'slave-repl-offset': report.offset,
    'replica-announced': Number(report.isAnnounced),
  });
}

export function describePeer(peer: Peer): ReplyTree {
  return asText({
    ...commonFields(peer, { master_down: peer.saysMasterIsDown }),
    'last-hello-message': ageMs(peer.group, peer.lastHelloMs),
    'voted-leader': peer.leader ?? '?',
    'voted-leader-epoch': peer.leaderEpoch,
  });
}

function commonFields(instance: Instance, moreFlags: Record<string, boolean | undefined>): Fields {
  const { group, contact, kind, isDown } = instance;
  const isAgreedDown = kind === 'master' && group.agreedDownSinceMs !== undefined;
  const flags = {
    s_down: isDown,
    o_down: isAgreedDown,
    [kind]: true,
    disconnected: !instance.isConnected,
    ...moreFlags,
  };
  return {
    name: instance.name,
    ip: group.self.names.shown(instance.address),
    port: instance.address.port,
    runid: instance.runId,
    flags: Object.entries(flags)
      .flatMap(([flag, isSet]) => (isSet ? [flag] : []))
      .join(','),
    'link-pending-commands': contact.conversation?.pendingCount ?? 0,
    'link-refcount': contact.userCount,
    'failover-state': kind === 'master' ? group.failover?.stage.name : undefined,
    'last-ping-sent': ageMs(group, contact.awaitedSinceMs),
    'last-ok-ping-reply': ageMs(group, contact.lastGoodAnswerMs),
    'last-ping-reply': ageMs(group, contact.lastAnswerMs),
    's-down-time': isDown ? ageMs(group, instance.downSinceMs) : undefined,
    'o-down-time': isAgreedDown ? ageMs(group, group.agreedDownSinceMs) : undefined,
    'down-after-milliseconds': group.options['down-after-milliseconds'],
  };
}

function reportFields({ group, report, reportedAtMs, roleSinceMs }: DataNode): Fields {
  return {
    'info-refresh': ageMs(group, reportedAtMs),
    'role-reported': report.role,
    'role-reported-time': ageMs(group, roleSinceMs),
  };
}

function asText(fields: Fields): ReplyTree {
  return Object.fromEntries(Object.entries(fields).map(([name, value]) => [name, value?.toString()]));
}
