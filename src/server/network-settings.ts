import { INT32_MAX } from '../engine/config/core-settings.ts';
import { port } from '../engine/config/peer-settings.ts';
import { setting } from '../engine/config/setting.ts';
import { ConfigError, integer, path, type SettingType, text } from '../engine/config/setting-types.ts';

const MAX_BIND_ADDRESSES = 16;

const addresses: SettingType<readonly string[]> = {
  description: 'address ...',
  isMultiWord: true,
  parse(words) {
    if (words.length > MAX_BIND_ADDRESSES) throw new ConfigError('Too many bind addresses specified.');
    // Node takes an empty address to mean every interface.
    if (words.includes('-')) throw new ConfigError("An address must follow the '-'.");
    return words.filter((word) => word !== '');
  },
  format: (list) => list.join(' '),
};

const permissions: SettingType<number> = {
  description: 'octal number',
  parse([word]) {
    if (!/^[0-7]+$/.test(word)) throw new ConfigError("argument couldn't be parsed as an octal number");
    const mode = Number.parseInt(word, 8);
    if (mode > 0o777) throw new ConfigError('argument must be between 0 and 777 inclusive');
    return mode;
  },
  format: (mode) => mode.toString(8),
};

export const bind = setting({
  name: 'bind',
  summary:
    'The addresses to listen on. * is every IPv4 address and ::* every IPv6 one. After a -, an address that this machine lacks is skipped.',
  type: addresses,
  default: ['127.0.0.1', '-::1'],
});

export const unixsocket = setting({
  name: 'unixsocket',
  summary: 'A Unix socket to listen on. One that a dead server left behind is replaced.',
  type: path,
  default: '',
  changes: 'never',
});

export const unixsocketperm = setting({
  name: 'unixsocketperm',
  summary: "The Unix socket's permissions; 0 leaves them to the umask.",
  type: permissions,
  default: 0,
  changes: 'never',
});

export const tcpBacklog = setting({
  name: 'tcp-backlog',
  summary: 'How many connections may wait to be accepted.',
  type: integer(0, INT32_MAX),
  default: 511,
  changes: 'never',
});

export const tcpKeepalive = setting({
  name: 'tcp-keepalive',
  summary: 'The idle seconds after which a new connection is probed for a dead peer; 0 for never.',
  type: integer(0, INT32_MAX),
  default: 300,
});

export const bindSourceAddr = setting({
  name: 'bind-source-addr',
  summary: 'The local address of connections to other servers.',
  type: text,
  default: '',
});

export const metricsPort = setting({
  name: 'metrics-port',
  summary:
    "The port of Prometheus's /metrics and of /health, over HTTP without a password; 0 for none. Only respite has it.",
  type: integer(0, 65_535),
  default: 0,
});

export const NETWORK_SETTINGS = [
  metricsPort,
  port,
  bind,
  bindSourceAddr,
  unixsocket,
  unixsocketperm,
  tcpBacklog,
  tcpKeepalive,
];

const WILDCARDS = new Map([
  ['*', '0.0.0.0'],
  ['::*', '::'],
]);

/** The IP address that an entry of `bind` stands for. */
export function hostOf(address: string): string {
  const host = address.replace(/^-/, '');
  return WILDCARDS.get(host) ?? host;
}
