import type { Config } from '../engine/config/config.ts';
import { dir } from '../engine/config/core-settings.ts';
import { pathPart } from '../persistence/disk.ts';
import { appenddirname, appendonly, dbfilename, save } from '../persistence/settings.ts';
import { addressOf } from '../platform/endpoint.ts';
import { inDirectory } from '../server/directory.ts';
import type { OpenPort } from '../server/network.ts';
import { unixsocket } from '../server/network-settings.ts';

const SCHEMES: Record<string, string | undefined> = {
  tcp: 'redis://',
  tls: 'rediss://',
  rest: 'REST at http://',
  metrics: 'metrics at http://',
};

export function describeListening(config: Config, ports: readonly OpenPort[]): string {
  const places = ports.flatMap((open) => (SCHEMES[open.kind] ? `${SCHEMES[open.kind]}${addressOf(open)}` : []));
  const socket = config.of(unixsocket).value;
  if (socket !== '') places.push(`the Unix socket ${inDirectory(config, socket)}`);
  return `Listening on ${places.join(', ')}`;
}

export function describeData(config: Config): string {
  const files = [
    config.of(appendonly).value && `every write in ${pathPart(config.of(appenddirname).value)}`,
    config.of(save).value.length > 0 && `snapshots in ${pathPart(config.of(dbfilename).value)}`,
  ].filter(Boolean);
  const folder = config.of(dir).value;
  if (files.length > 0) return `Data is kept in ${folder} (${files.join(', ')})`;
  return `Data is kept in memory only, unless SAVE or BGSAVE writes it to ${folder}`;
}
