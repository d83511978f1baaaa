import type { Config } from '../engine/config/config.ts';
import { port, tlsCluster, tlsPort } from '../engine/config/peer-settings.ts';
import type { SettingSpec } from '../engine/config/setting.ts';
import type { Role } from '../replication/role.ts';
import { replPingReplicaPeriod } from '../replication/settings.ts';
import type { Bus } from './bus/bus.ts';
import { BusSettings } from './bus/host.ts';
import { asNodeHost } from './bus/names.ts';
import { BUS_PORT_OFFSET } from './nodes-conf.ts';
import * as settings from './settings.ts';

const DESCRIBING_SETTINGS: readonly SettingSpec[] = [
  port,
  tlsPort,
  tlsCluster,
  settings.announceIp,
  settings.announcePort,
  settings.announceTlsPort,
  settings.announceBusPort,
  settings.announceHostname,
  settings.announceHumanNodename,
  settings.replicaNoFailover,
];

/** The port that the bus listens on. */
export function busPortOf(config: Config): number {
  const clientPort = config.of(config.of(tlsCluster).value ? tlsPort : port).value;
  return config.of(settings.busPort).value || clientPort + BUS_PORT_OFFSET;
}

/** Settings for the bus that follow the configuration. */
export function busSettingsOf(config: Config): BusSettings {
  const own = new BusSettings();
  const followSize = (
    spec: SettingSpec<number | bigint>,
    field: 'nodeTimeoutMs' | 'pingIntervalMs' | 'maxUnsentBytes',
  ): void =>
    config.of(spec).follow((value) => {
      own[field] = Number(value);
    });
  followSize(settings.nodeTimeout, 'nodeTimeoutMs');
  followSize(settings.pingInterval, 'pingIntervalMs');
  followSize(settings.linkSendbufLimit, 'maxUnsentBytes');
  config.of(settings.electionDelay).bind(own, 'electionDelayMs');
  config.of(settings.manualFailoverTimeout).bind(own, 'manualFailoverTimeoutMs');
  config.of(settings.blacklistTtl).bind(own, 'banSeconds');
  config.of(settings.requireFullCoverage).bind(own, 'requiresFullCoverage');
  config.of(settings.allowReplicaMigration).bind(own, 'allowsReplicaMigration');
  config.of(settings.migrationBarrier).bind(own, 'migrationBarrier');
  config.of(settings.replicaValidityFactor).bind(own, 'replicaValidityFactor');
  config.of(replPingReplicaPeriod).bind(own, 'replicaPingPeriodSeconds');
  return own;
}

/** Keeps what a node tells of itself in step with its configuration, from the moment that its ports are known. */
export function describeMyself(config: Config, { host, topology, heartbeats }: Bus, role: Role): void {
  const { myself } = topology;
  const value = <T>(spec: SettingSpec<T>): T => config.of(spec).value;
  const neverFailsOver = (): boolean => value(settings.replicaNoFailover) || role.divergence !== undefined;
  const update = (): void => {
    const announcedIp = asNodeHost(value(settings.announceIp)) ?? '';
    myself.address = {
      // Without one to announce, the address is learned from the next ping.
      ip: announcedIp === host.settings.announcedIp ? myself.address.ip : announcedIp,
      tcpPort: value(settings.announcePort) || value(port),
      tlsPort: value(settings.announceTlsPort) || value(tlsPort),
      busPort: value(settings.announceBusPort) || busPortOf(config),
    };
    host.settings.announcedIp = announcedIp;
    myself.hostname = value(settings.announceHostname);
    myself.humanName = value(settings.announceHumanNodename);
    myself.neverFailsOver = neverFailsOver();
    topology.touch(myself);
    heartbeats.announceSoon();
  };
  for (const spec of DESCRIBING_SETTINGS) config.of(spec).onChange(update);
  role.changed.listen(() => {
    if (myself.neverFailsOver !== neverFailsOver()) update();
  });
  update();
}
