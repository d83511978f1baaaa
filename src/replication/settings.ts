import { INT32_MAX } from '../engine/config/core-settings.ts';
import { setting } from '../engine/config/setting.ts';
import { ConfigError, integer, memory, oneOf, type SettingType, text, yesNo } from '../engine/config/setting-types.ts';
import { INT64_MAX } from '../protocol/integer.ts';

const MIN_BACKLOG_BYTES = 16 * 1024;

const backlogSize: SettingType<number> = {
  ...memory(1, INT64_MAX),
  parse: (words) => Math.max(MIN_BACKLOG_BYTES, memory(1, INT64_MAX).parse(words, 0)),
};

export interface Address {
  readonly host: string;
  readonly port: number;
}

const master: SettingType<Address | undefined> = {
  description: 'host port, or no one',
  isMultiWord: true,
  parse(words) {
    if (words.length !== 2) throw new ConfigError('wrong number of arguments');
    if (words.join(' ').toLowerCase() === 'no one') return undefined;
    const [host, port] = words;
    if (!/^\d+$/.test(port) || Number(port) > 65_535) throw new ConfigError('Invalid master port');
    return { host, port: Number(port) };
  },
  format: (address) => (address ? `${address.host} ${address.port}` : ''),
  toLines: (address) => (address ? [[address.host, String(address.port)]] : []),
  resetLine: ['no', 'one'],
};

export const replicaof = setting({
  name: 'replicaof',
  summary: 'The master to follow. REPLICAOF changes it.',
  type: master,
  default: undefined,
  aliases: ['slaveof'],
  changes: 'never',
});

export const masteruser = setting({
  name: 'masteruser',
  aliases: ['primaryuser'],
  summary: 'The user that a replica logs in as.',
  type: text,
  default: '',
  isSecret: true,
});

export const masterauth = setting({
  name: 'masterauth',
  aliases: ['primaryauth'],
  summary: 'The password that a replica logs in with.',
  type: text,
  default: '',
  isSecret: true,
});

export const minReplicasToWrite = setting({
  name: 'min-replicas-to-write',
  summary: 'Writes are refused with fewer healthy replicas.',
  type: integer(0, INT32_MAX),
  default: 0,
  aliases: ['min-slaves-to-write'],
});

export const minReplicasMaxLag = setting({
  name: 'min-replicas-max-lag',
  summary: 'The seconds of silence after which a replica is not healthy.',
  type: integer(0, INT32_MAX),
  default: 10,
  aliases: ['min-slaves-max-lag'],
});

export const replicaServeStaleData = setting({
  name: 'replica-serve-stale-data',
  summary: 'Whether a replica answers while its master is out of reach.',
  type: yesNo,
  default: true,
  aliases: ['slave-serve-stale-data'],
});

export const replicaReadOnly = setting({
  name: 'replica-read-only',
  summary: "Whether a replica refuses its clients' writes.",
  type: yesNo,
  default: true,
  aliases: ['slave-read-only'],
});

const replicaLazyFlush = setting({
  name: 'replica-lazy-flush',
  summary: 'A replica always frees its old data in the background.',
  isInert: true,
  type: yesNo,
  default: false,
  aliases: ['slave-lazy-flush'],
});

export const replicaIgnoreMaxmemory = setting({
  name: 'replica-ignore-maxmemory',
  summary: 'Whether a replica leaves eviction to its master.',
  type: yesNo,
  default: true,
  aliases: ['slave-ignore-maxmemory'],
});

export const replicaIgnoreDiskWriteErrors = setting({
  name: 'replica-ignore-disk-write-errors',
  summary: 'Whether a replica goes on when it cannot write to disk.',
  type: yesNo,
  default: false,
});

export const replicaPriority = setting({
  name: 'replica-priority',
  summary: 'Sentinel promotes the lowest first, and never 0.',
  type: integer(0, INT32_MAX),
  default: 100,
  aliases: ['slave-priority'],
});

export const replicaAnnounced = setting({
  name: 'replica-announced',
  summary: 'Whether Sentinel tells clients about this replica.',
  type: yesNo,
  default: true,
});

export const replicaAnnounceIp = setting({
  name: 'replica-announce-ip',
  summary: 'The address that a replica gives its master.',
  type: text,
  default: '',
  aliases: ['slave-announce-ip'],
});

export const replicaAnnouncePort = setting({
  name: 'replica-announce-port',
  summary: 'The port that a replica gives its master.',
  type: integer(0, 65_535),
  default: 0,
  aliases: ['slave-announce-port'],
});

export const replBacklogSize = setting({
  name: 'repl-backlog-size',
  summary: 'How much of the stream is kept for replicas that reconnect.',
  type: backlogSize,
  default: 1024 * 1024,
});

export const replBacklogTtl = setting({
  name: 'repl-backlog-ttl',
  summary: 'The seconds without a replica after which the backlog is freed.',
  type: integer(0, INT64_MAX),
  default: 3600,
});

export const replTimeout = setting({
  name: 'repl-timeout',
  summary: 'The seconds of silence after which a link is dropped.',
  type: integer(1, INT32_MAX),
  default: 60,
});

export const replPingReplicaPeriod = setting({
  name: 'repl-ping-replica-period',
  summary: "The seconds between a master's pings.",
  type: integer(1, INT32_MAX),
  default: 10,
  aliases: ['repl-ping-slave-period'],
});

export const replDisableTcpNodelay = setting({
  name: 'repl-disable-tcp-nodelay',
  summary: 'Whether small writes to a replica may wait to be merged.',
  type: yesNo,
  default: false,
});

export const replDisklessSync = setting({
  name: 'repl-diskless-sync',
  summary: 'Whether a full sync goes straight to the socket.',
  type: yesNo,
  default: true,
});

export const replDisklessSyncDelay = setting({
  name: 'repl-diskless-sync-delay',
  summary: 'The seconds that a full sync waits for more replicas.',
  type: integer(0, INT32_MAX),
  default: 5,
});

export const replDisklessSyncMaxReplicas = setting({
  name: 'repl-diskless-sync-max-replicas',
  summary: 'The number of replicas that ends that wait.',
  type: integer(0, INT32_MAX),
  default: 0,
});

export const replDisklessLoad = setting({
  name: 'repl-diskless-load',
  summary: 'What clients see during a full sync. The snapshot is always loaded from the socket.',
  type: oneOf('disabled', 'on-empty-db', 'swapdb', 'flushdb', 'flush-before-load'),
  default: 'disabled',
});

const rdbDelSyncFiles = setting({
  name: 'rdb-del-sync-files',
  summary: 'A sync never leaves a file behind.',
  type: yesNo,
  default: false,
  isInert: true,
});

export const propagationErrorBehavior = setting({
  name: 'propagation-error-behavior',
  summary: 'What happens when a command from a master or the AOF fails.',
  type: oneOf('ignore', 'panic', 'panic-on-replicas'),
  default: 'ignore',
});

export const REPLICATION_SETTINGS = [
  replicaof,
  masteruser,
  masterauth,
  minReplicasToWrite,
  minReplicasMaxLag,
  replicaServeStaleData,
  replicaReadOnly,
  replicaLazyFlush,
  replicaIgnoreMaxmemory,
  replicaIgnoreDiskWriteErrors,
  replicaPriority,
  replicaAnnounced,
  replicaAnnounceIp,
  replicaAnnouncePort,
  replBacklogSize,
  replBacklogTtl,
  replTimeout,
  replPingReplicaPeriod,
  replDisableTcpNodelay,
  replDisklessSync,
  replDisklessSyncDelay,
  replDisklessSyncMaxReplicas,
  replDisklessLoad,
  rdbDelSyncFiles,
  propagationErrorBehavior,
];
