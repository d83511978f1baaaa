import { INT32_MAX } from '../engine/config/core-settings.ts';
import { directive } from '../engine/config/directive.ts';
import { type SettingSpec, setting } from '../engine/config/setting.ts';
import { integer, memory, oneOf, restricted, type SettingType, text, yesNo } from '../engine/config/setting-types.ts';
import type { Feature } from '../engine/engine.ts';
import { INT64_MAX } from '../protocol/integer.ts';
import { ATOMIC_MIGRATION, COMPACTION, FULL_SYNC, inert } from './inert-settings.ts';

const RDMA = 'Concerns RDMA, which is always off.';
const COPYING = "A reply is always copied to its client's buffer.";
const FIXED = { changes: 'never' } as const;
const port = integer(0, 65_535);
const count = integer(0, INT32_MAX);
const words: SettingType<string> = { ...text, isMultiWord: true, parse: (all) => all.join(' ') };

export const hashSeed = setting({
  name: 'hash-seed',
  summary: "Servers with the same seed accept each other's SCAN cursors. If empty, the seed is random.",
  type: text,
  default: '',
  changes: 'never',
  isSecret: true,
  isHidden: true,
});

const availabilityZone = setting({
  name: 'availability-zone',
  summary: 'Shown in INFO, for clients that prefer a replica in their own zone.',
  type: text,
  default: '',
});

/** A setting whose other values ask for what respite cannot do. */
function onlyDefault<T>(name: string, type: SettingType<T>, value: T, what: string): SettingSpec<T> {
  const shown = type.format(value) || '""';
  const refusal = `respite does not support ${what}`;
  return {
    name,
    summary: `Only ${shown} is accepted: ${refusal}.`,
    type: restricted(type, (given) => given === value, refusal),
    default: value,
  };
}

const CLIENT_ADDRESS = 'announcing one address to clients and another to nodes';

const SETTINGS: readonly SettingSpec[] = [
  hashSeed,
  availabilityZone,
  onlyDefault('cluster-announce-client-ipv4', text, '', CLIENT_ADDRESS),
  onlyDefault('cluster-announce-client-ipv6', text, '', CLIENT_ADDRESS),
  onlyDefault('cluster-announce-client-port', port, 0, CLIENT_ADDRESS),
  onlyDefault('cluster-announce-client-tls-port', port, 0, CLIENT_ADDRESS),
  onlyDefault('cluster-databases', integer(1, INT32_MAX), 1, 'several databases in a cluster'),
  onlyDefault('import-mode', yesNo, false, 'import mode'),
  onlyDefault('mptcp', yesNo, false, 'Multipath TCP'),
  onlyDefault('repl-mptcp', yesNo, false, 'Multipath TCP'),
  onlyDefault('rdma-port', port, 0, 'RDMA'),
  onlyDefault('tls-auto-reload-interval', count, 0, 'reloading certificates except by CONFIG SET tls-cert-file'),
  onlyDefault('unixsocketgroup', text, '', "changing the socket's group"),
  inert('active-defrag-cycle-us', integer(0, 100_000), 500, COMPACTION),
  inert('cluster-config-save-behavior', oneOf('sync', 'best-effort'), 'sync', 'nodes.conf is saved in one way only.'),
  inert('cluster-message-gossip-perc', integer(1, 100), 10, 'A packet always tells of the same share of the nodes.'),
  inert('cluster-slot-migration-log-max-len', integer(0, INT64_MAX), 1000, ATOMIC_MIGRATION),
  inert('slot-migration-max-failover-repl-bytes', { ...text, description: 'size' }, '0', ATOMIC_MIGRATION),
  inert('dual-channel-replication-enabled', yesNo, false, FULL_SYNC),
  inert('extended-redis-compatibility', yesNo, false, 'respite always answers as Redis.'),
  inert('rdb-version-check', oneOf('strict', 'relaxed'), 'strict', 'Any version loads whose contents are known.'),
  inert('rdma-bind', words, '', RDMA),
  inert('rdma-completion-vector', integer(-1, 1024), -1, RDMA, FIXED),
  inert('rdma-rx-size', memory(64 * 1024, 16 * 1024 * 1024), 1024 * 1024, RDMA, FIXED),
  inert('io-threads-always-active', yesNo, false, 'I/O threads are always active.'),
  inert('min-io-threads-avoid-copy-reply', count, 7, COPYING),
  inert('min-string-size-avoid-copy-reply', count, 16_384, COPYING),
  inert('min-string-size-avoid-copy-reply-threaded', count, 65_536, COPYING),
  inert('enable-debug-assert', yesNo, false, 'There are no optional assertions.', FIXED),
  inert('debug-context', text, '', "Concerns Valkey's crash report."),
];

/** The directives that only Valkey has. `CONFIG GET *` leaves them out, as Redis has none of them. */
export const valkeySettings: Feature = {
  settings: SETTINGS.map((spec) => ({ ...spec, isHidden: true })),
  directives: [
    directive({ name: 'events-per-io-thread', syntax: 'value', summary: 'Obsolete, and ignored as in Valkey.' }),
  ],
  install({ config, info }) {
    const zone = config.of(availabilityZone);
    info.add('Server', () => ({ ...(zone.value !== '' && { availability_zone: zone.value }) }));
  },
};
