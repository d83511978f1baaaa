import { setting } from '../engine/config/setting.ts';
import { integer, memory, oneOf, onlyNo, path, restricted, text, yesNo } from '../engine/config/setting-types.ts';
import { INT32_MAX } from '../engine/core-settings.ts';
import type { Feature } from '../engine/engine.ts';
import { INT64_MAX } from '../protocol/integer.ts';

const hostname = restricted(
  restricted(text, (name) => name.length < 256, 'Hostnames must be less than 256 characters'),
  (name) => /^[a-z\d.-]*$/i.test(name),
  'Hostnames may only contain alphanumeric characters, hyphens or dots',
);

/** A server always stands alone, so cluster mode is refused. */
export const clusterSettings: Feature = {
  settings: [
    setting({
      name: 'cluster-enabled',
      summary: 'Whether the server is a node of a cluster.',
      type: onlyNo('cluster mode'),
      default: false,
      changes: 'never',
    }),
    setting({
      name: 'cluster-config-file',
      summary: 'Where a node keeps what it knows of the cluster.',
      type: path,
      default: 'nodes.conf',
      changes: 'never',
    }),
    setting({
      name: 'cluster-port',
      summary: 'The port of the cluster bus; 0 for port + 10000.',
      type: integer(0, 65_535),
      default: 0,
      changes: 'never',
    }),
    setting({
      name: 'cluster-node-timeout',
      summary: 'The milliseconds of silence after which a node is suspected.',
      type: integer(0, INT64_MAX),
      default: 15_000,
    }),
    setting({
      name: 'cluster-ping-interval',
      summary: 'The milliseconds between pings, for tests.',
      type: integer(0, INT64_MAX),
      default: 0,
      isHidden: true,
    }),
    setting({
      name: 'cluster-require-full-coverage',
      summary: 'Whether the cluster is down while any slot is unserved.',
      type: yesNo,
      default: true,
    }),
    setting({
      name: 'cluster-allow-reads-when-down',
      summary: 'Whether reads are served while the cluster is down.',
      type: yesNo,
      default: false,
    }),
    setting({
      name: 'cluster-allow-pubsubshard-when-down',
      summary: 'Whether shard channels work while the cluster is down.',
      type: yesNo,
      default: true,
    }),
    setting({
      name: 'cluster-allow-replica-migration',
      summary: 'Whether a replica may move to a master that has none.',
      type: yesNo,
      default: true,
    }),
    setting({
      name: 'cluster-migration-barrier',
      summary: 'The replicas that a master keeps when one moves.',
      type: integer(0, INT32_MAX),
      default: 1,
    }),
    setting({
      name: 'cluster-replica-no-failover',
      summary: 'Whether a replica never takes over by itself.',
      type: yesNo,
      default: false,
      aliases: ['cluster-slave-no-failover'],
    }),
    setting({
      name: 'cluster-replica-validity-factor',
      summary: 'The node timeouts after which a replica is too stale to take over.',
      type: integer(0, INT32_MAX),
      default: 10,
      aliases: ['cluster-slave-validity-factor'],
    }),
    setting({
      name: 'cluster-link-sendbuf-limit',
      summary: 'The unsent bytes at which a bus link is dropped; 0 for no limit.',
      type: memory(0, 2n ** 64n - 1n),
      default: 0,
    }),
    setting({
      name: 'cluster-preferred-endpoint-type',
      summary: 'How redirections name a node.',
      type: oneOf('ip', 'hostname', 'unknown-endpoint'),
      default: 'ip',
    }),
    setting({
      name: 'cluster-announce-ip',
      summary: 'The address that a node gives to others.',
      type: text,
      default: '',
    }),
    setting({
      name: 'cluster-announce-hostname',
      summary: 'The host name that a node gives to others.',
      type: hostname,
      default: '',
    }),
    setting({
      name: 'cluster-announce-human-nodename',
      summary: "A node's name in logs.",
      type: restricted(
        text,
        (name) => /^[\w!#$%&()*+./:;<>?@[\]^{|}~-]*$/.test(name),
        'Announced human node name contained invalid character',
      ),
      default: '',
    }),
    setting({
      name: 'cluster-announce-port',
      summary: 'The client port that a node gives to others.',
      type: integer(0, 65_535),
      default: 0,
    }),
    setting({
      name: 'cluster-announce-tls-port',
      summary: 'The TLS port that a node gives to others.',
      type: integer(0, 65_535),
      default: 0,
    }),
    setting({
      name: 'cluster-announce-bus-port',
      summary: 'The bus port that a node gives to others.',
      type: integer(0, 65_535),
      default: 0,
    }),
  ],
};
