import { setting } from './setting.ts';
import { integer, yesNo } from './setting-types.ts';

// How servers reach each other, which replication, Sentinel and Cluster all have to know.

export const port = setting({
  name: 'port',
  summary: 'The TCP port; 0 for none.',
  type: integer(0, 65_535),
  default: 6379,
});

export const tlsPort = setting({
  name: 'tls-port',
  summary: 'The TLS port; 0 for none.',
  type: integer(0, 65_535),
  default: 0,
});

export const tlsReplication = setting({
  name: 'tls-replication',
  summary: 'Whether a replica reaches its master, and a sentinel every other server, over TLS.',
  type: yesNo,
  default: false,
});

export const tlsCluster = setting({
  name: 'tls-cluster',
  summary: 'Whether the cluster bus uses TLS.',
  type: yesNo,
  default: false,
});
