import type { Bans } from './bans.ts';
import type { Heartbeats } from './heartbeats.ts';
import type { BusHost } from './host.ts';
import type { Links } from './links.ts';
import type { Topology } from './topology.ts';

/** What each concern of the bus is built on: the picture of the cluster, and the means to speak to it. */
export interface BusCore {
  readonly host: BusHost;
  readonly topology: Topology;
  readonly links: Links;
  readonly heartbeats: Heartbeats;
  readonly bans: Bans;
}
