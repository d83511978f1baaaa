import { INT32_MAX } from '../engine/config/core-settings.ts';
import { type SettingSpec, setting } from '../engine/config/setting.ts';
import {
  ConfigError,
  integer,
  memory,
  oneOf,
  path,
  restricted,
  type SettingType,
  text,
  yesNo,
} from '../engine/config/setting-types.ts';
import { INT64_MAX } from '../protocol/integer.ts';
import { asNodeHost, isHostname, isHumanName, MAX_HOSTNAME_CHARS } from './bus/names.ts';

const hostname = restricted(
  restricted(text, (name) => name.length <= MAX_HOSTNAME_CHARS, 'Hostnames must be less than 256 characters'),
  isHostname,
  'Hostnames may only contain alphanumeric characters, hyphens or dots',
);

export const clusterEnabled = setting({
  name: 'cluster-enabled',
  summary: 'Whether the server is a node of a cluster.',
  type: yesNo,
  default: false,
  changes: 'never',
});

export const configFile = setting({
  name: 'cluster-config-file',
  summary: 'Where a node keeps what it knows of the cluster.',
  type: path,
  default: 'nodes.conf',
  changes: 'never',
});

export const busPort = setting({
  name: 'cluster-port',
  summary: 'The port of the cluster bus; 0 for port + 10000.',
  type: integer(0, 65_535),
  default: 0,
  changes: 'never',
});

export const nodeTimeout = setting({
  name: 'cluster-node-timeout',
  summary: 'The milliseconds of silence after which a node is suspected.',
  type: integer(0, INT64_MAX),
  default: 15_000,
});

export const pingInterval = setting({
  name: 'cluster-ping-interval',
  summary: 'The milliseconds between pings, for tests.',
  type: integer(0, INT64_MAX),
  default: 0,
  isHidden: true,
});

export const electionDelay = setting({
  name: 'cluster-election-delay',
  summary: 'The least milliseconds that a replica waits before it asks for votes, for tests.',
  type: integer(1, 60_000),
  default: 500,
  isHidden: true,
});

export const requireFullCoverage = setting({
  name: 'cluster-require-full-coverage',
  summary: 'Whether the cluster is down while any slot is unserved.',
  type: yesNo,
  default: true,
});

export const allowReadsWhenDown = setting({
  name: 'cluster-allow-reads-when-down',
  summary: 'Whether reads are served while the cluster is down.',
  type: yesNo,
  default: false,
});

export const allowPubsubshardWhenDown = setting({
  name: 'cluster-allow-pubsubshard-when-down',
  summary: 'Whether shard channels work while the cluster is down.',
  type: yesNo,
  default: true,
});

export const allowReplicaMigration = setting({
  name: 'cluster-allow-replica-migration',
  summary: 'Whether a replica may move to a master that has none.',
  type: yesNo,
  default: true,
});

export const migrationBarrier = setting({
  name: 'cluster-migration-barrier',
  summary: 'The replicas that a master keeps when one moves.',
  type: integer(0, INT32_MAX),
  default: 1,
});

export const replicaNoFailover = setting({
  name: 'cluster-replica-no-failover',
  summary: 'Whether a replica never takes over by itself.',
  type: yesNo,
  default: false,
  aliases: ['cluster-slave-no-failover'],
});

export const replicaValidityFactor = setting({
  name: 'cluster-replica-validity-factor',
  summary: 'The node timeouts after which a replica is too stale to take over.',
  type: integer(0, INT32_MAX),
  default: 10,
  aliases: ['cluster-slave-validity-factor'],
});

export const linkSendbufLimit = setting({
  name: 'cluster-link-sendbuf-limit',
  summary: 'The unsent bytes at which a bus link is dropped; 0 for no limit.',
  type: memory(0, 2n ** 64n - 1n),
  default: 0,
});

export const preferredEndpointType = setting({
  name: 'cluster-preferred-endpoint-type',
  summary: 'How redirections name a node.',
  type: oneOf('ip', 'hostname', 'unknown-endpoint'),
  default: 'ip',
});

export const announceIp = setting({
  name: 'cluster-announce-ip',
  summary: 'The IP address or short host name that a node gives to others.',
  type: restricted(
    text,
    (ip) => ip === '' || asNodeHost(ip) !== undefined,
    'Cluster announce IP must be a valid IPv4 or IPv6 address, or a host name of up to 45 characters',
  ),
  default: '',
});

export const announceHostname = setting({
  name: 'cluster-announce-hostname',
  summary: 'The host name that a node gives to others.',
  type: hostname,
  default: '',
});

export const announceHumanNodename = setting({
  name: 'cluster-announce-human-nodename',
  summary: "A node's name in logs.",
  type: restricted(text, isHumanName, 'Announced human node name contained invalid character'),
  default: '',
});

export const announcePort = setting({
  name: 'cluster-announce-port',
  summary: 'The client port that a node gives to others.',
  type: integer(0, 65_535),
  default: 0,
});

export const announceTlsPort = setting({
  name: 'cluster-announce-tls-port',
  summary: 'The TLS port that a node gives to others.',
  type: integer(0, 65_535),
  default: 0,
});

export const announceBusPort = setting({
  name: 'cluster-announce-bus-port',
  summary: 'The bus port that a node gives to others.',
  type: integer(0, 65_535),
  default: 0,
});

export const manualFailoverTimeout = setting({
  name: 'cluster-manual-failover-timeout',
  summary: 'The milliseconds after which CLUSTER FAILOVER gives up.',
  type: integer(1, INT32_MAX),
  default: 5000,
});

export const blacklistTtl = setting({
  name: 'cluster-blacklist-ttl',
  summary: 'The seconds for which gossip cannot bring back a node after CLUSTER FORGET.',
  type: integer(0, INT32_MAX),
  default: 60,
});

const SLOT_METRIC_GROUPS = ['cpu', 'net', 'mem'] as const;

export type SlotMetricGroup = (typeof SLOT_METRIC_GROUPS)[number];

const slotMetricGroups: SettingType<readonly SlotMetricGroup[]> = {
  description: 'yes, no, or any of cpu, net and mem',
  isMultiWord: true,
  parse(words) {
    if (words.length === 0) throw new ConfigError('wrong number of arguments');
    const choice = oneOf('no', 'yes', ...SLOT_METRIC_GROUPS);
    const chosen = words.map((word) => choice.parse([word], 'no'));
    return SLOT_METRIC_GROUPS.filter((group) => chosen.includes(group) || chosen.includes('yes'));
  },
  format: (groups) => (groups.length === SLOT_METRIC_GROUPS.length ? 'yes' : groups.join(' ') || 'no'),
};

export const slotStatsEnabled = setting({
  name: 'cluster-slot-stats-enabled',
  summary: 'What CLUSTER SLOT-STATS measures besides keys. mem can be switched on only at start.',
  type: slotMetricGroups,
  default: [],
});

export const compatibilitySampleRatio = setting({
  name: 'cluster-compatibility-sample-ratio',
  summary: "The percentage of requests checked for what a cluster would refuse: see INFO's cluster_incompatible_ops.",
  type: integer(0, 100),
  default: 0,
});

export const CLUSTER_SETTINGS: readonly SettingSpec[] = [
  clusterEnabled,
  configFile,
  busPort,
  nodeTimeout,
  pingInterval,
  electionDelay,
  requireFullCoverage,
  allowReadsWhenDown,
  allowPubsubshardWhenDown,
  allowReplicaMigration,
  migrationBarrier,
  replicaNoFailover,
  replicaValidityFactor,
  linkSendbufLimit,
  preferredEndpointType,
  announceIp,
  announceHostname,
  announceHumanNodename,
  announcePort,
  announceTlsPort,
  announceBusPort,
  manualFailoverTimeout,
  blacklistTtl,
  slotStatsEnabled,
  compatibilitySampleRatio,
];
