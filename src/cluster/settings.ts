import { INT32_MAX } from '../engine/config/core-settings.ts';
import { type SettingSpec, setting } from '../engine/config/setting.ts';
import { integer, memory, oneOf, path, restricted, text, yesNo } from '../engine/config/setting-types.ts';
import { INT64_MAX } from '../protocol/integer.ts';
import { asIpAddress } from '../protocol/ip-address.ts';
import { isHostname, isHumanName, MAX_HOSTNAME_CHARS } from './bus/names.ts';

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
  summary: 'The IP address that a node gives to others.',
  type: restricted(
    text,
    (ip) => ip === '' || asIpAddress(ip) !== undefined,
    'It must be an IP address. A name belongs in cluster-announce-hostname',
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
];
