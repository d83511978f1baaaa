import type { Scenario } from './sequence.ts';

/** Each setting with Redis's default, and with a value that a few elements exceed. */
const THRESHOLDS = [
  ['hash-max-listpack-entries', '128', '4'],
  ['hash-max-listpack-value', '64', '16'],
  ['list-max-listpack-size', '-2', '3'],
  ['list-compress-depth', '0', '1'],
  // Were an intset's limit the lower, the encoding of a result would depend on the order of its sources' members.
  ['set-max-intset-entries', '512', '6'],
  ['set-max-listpack-entries', '128', '4'],
  ['zset-max-listpack-entries', '128', '4'],
  ['stream-node-max-entries', '100', '3'],
  ['hll-sparse-max-bytes', '3000', '60'],
];

/** Each as a name and a value. */
export function settingsOf({ smallThresholds, events }: Scenario, modern: boolean): string[][] {
  const thresholds = THRESHOLDS.filter(([name]) => modern || name !== 'set-max-listpack-entries');
  return [
    ...thresholds.map(([name, usual, small]) => [name, smallThresholds ? small : usual]),
    ['notify-keyspace-events', events ? 'EA' : ''],
    ['slowlog-log-slower-than', '-1'],
  ];
}
