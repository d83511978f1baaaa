import type { Timings } from './timings.ts';

/** A sentinel's own options, by their names in sentinel.conf. An empty text or a 0 leaves one unset. */
export const DEFAULT_OPTIONS = Object.freeze({
  'resolve-hostnames': false as boolean,
  'announce-hostnames': false as boolean,
  'announce-ip': '' as string,
  'announce-port': 0 as number,
  'sentinel-user': '' as string,
  'sentinel-pass': '' as string,
  'deny-scripts-reconfig': true as boolean,
});

export type Options = { -readonly [Name in keyof typeof DEFAULT_OPTIONS]: (typeof DEFAULT_OPTIONS)[Name] };

/** The options that each monitored master has. */
export interface GroupOptions {
  quorum: number;
  'down-after-milliseconds': number;
  'failover-timeout': number;
  'parallel-syncs': number;
  'notification-script': string;
  'client-reconfig-script': string;
  'auth-pass': string;
  'auth-user': string;
  'master-reboot-down-after-period': number;
}

export function defaultGroupOptions(timings: Timings, quorum: number): GroupOptions {
  return {
    quorum,
    'down-after-milliseconds': timings['default-down-after'],
    'failover-timeout': timings['default-failover-timeout'],
    'parallel-syncs': 1,
    'notification-script': '',
    'client-reconfig-script': '',
    'auth-pass': '',
    'auth-user': '',
    'master-reboot-down-after-period': 0,
  };
}

export const MAX_PORT = 65_535;

/** The options that name a script, and how a path that cannot be run is refused. */
export const SCRIPT_REFUSALS: Readonly<Partial<Record<keyof GroupOptions, string>>> = {
  'notification-script': 'Notification script seems non existing or non executable',
  'client-reconfig-script': 'Client reconfiguration script seems non existing or non executable',
};

type Value = string | number | boolean;

/** A whole number from `min` to `max`, or undefined. */
export function parseCount(word: string, min: number, max = Number.MAX_SAFE_INTEGER): number | undefined {
  return /^\d{1,16}$/.test(word) && Number(word) >= min && Number(word) <= max ? Number(word) : undefined;
}

export function parseEpoch(word: string): bigint | undefined {
  return /^\d{1,20}$/.test(word) ? BigInt(word) : undefined;
}

export function isOptionOf<Table extends object>(table: Table, name: string): name is string & keyof Table {
  return Object.hasOwn(table, name);
}

/** Gives an option the value that a word spells, unless it is none that the option can have. */
export function assignOption<Name extends string>(table: Record<Name, Value>, name: Name, word: string): boolean {
  const value = parseLike(table[name], name, word);
  if (value !== undefined) table[name] = value;
  return value !== undefined;
}

function parseLike(present: Value, name: string, word: string): Value | undefined {
  if (typeof present === 'string') return word;
  if (typeof present === 'boolean') return /^(yes|no)$/i.test(word) ? word.toLowerCase() === 'yes' : undefined;
  if (name === 'announce-port') return parseCount(word, 0, MAX_PORT);
  return parseCount(word, name === 'master-reboot-down-after-period' ? 0 : 1);
}

export function formatOption(value: Value): string {
  return typeof value === 'boolean' ? (value ? 'yes' : 'no') : String(value);
}
