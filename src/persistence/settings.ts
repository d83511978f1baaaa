import { INT32_MAX } from '../engine/config/core-settings.ts';
import { setting } from '../engine/config/setting.ts';
import {
  ConfigError,
  fileName,
  integer,
  memory,
  oneOf,
  restricted,
  type SettingType,
  yesNo,
} from '../engine/config/setting-types.ts';
import { INT64_MAX } from '../protocol/integer.ts';

/** A snapshot is due after so many seconds, if there were so many changes. */
export interface SavePoint {
  readonly seconds: number;
  readonly changes: number;
}

const savePoints: SettingType<readonly SavePoint[]> = {
  description: 'seconds changes ...',
  isMultiWord: true,
  parse(words) {
    if (words.length === 1 && words[0] === '') return [];
    const isValid = (word: string, at: number): boolean =>
      /^\d{1,15}$/.test(word) && (at % 2 === 1 || Number(word) > 0);
    if (words.length % 2 !== 0 || !words.every(isValid)) throw new ConfigError('Invalid save parameters');
    return Array.from({ length: words.length / 2 }, (_, at) => ({
      seconds: Number(words[at * 2]),
      changes: Number(words[at * 2 + 1]),
    }));
  },
  format: (points) => points.map(({ seconds, changes }) => `${seconds} ${changes}`).join(' '),
  accumulate: (earlier, later) => (later.length === 0 ? later : [...earlier, ...later]),
  resetLine: [''],
  toLines: (points) =>
    points.length === 0 ? [['']] : points.map(({ seconds, changes }) => [String(seconds), String(changes)]),
};

export const save = setting({
  name: 'save',
  summary: 'Write a snapshot after so many seconds, if there were so many changes; "" for never.',
  type: savePoints,
  default: [
    { seconds: 3600, changes: 1 },
    { seconds: 300, changes: 100 },
    { seconds: 60, changes: 10000 },
  ],
});

export const appendonly = setting({
  name: 'appendonly',
  summary: 'Whether every write is logged to the append only file (AOF).',
  type: yesNo,
  default: true,
  isFixedWhileLoading: true,
});

export const dbfilename = setting({
  name: 'dbfilename',
  summary: 'The snapshot file.',
  type: fileName("dbfilename can't be a path, just a filename"),
  default: 'dump.rdb',
  changes: 'protected',
});

export const rdbcompression = setting({
  name: 'rdbcompression',
  summary: 'Whether long strings in a snapshot are compressed.',
  type: yesNo,
  default: true,
});

export const rdbchecksum = setting({
  name: 'rdbchecksum',
  summary: 'Whether a snapshot ends with a checksum.',
  type: yesNo,
  default: true,
  changes: 'never',
});

export const rdbSaveIncrementalFsync = setting({
  name: 'rdb-save-incremental-fsync',
  summary: 'Whether a snapshot is flushed to disk as it is written.',
  type: yesNo,
  default: true,
});

export const stopWritesOnBgsaveError = setting({
  name: 'stop-writes-on-bgsave-error',
  summary: 'Whether writes are refused while snapshots fail.',
  type: yesNo,
  default: true,
});

const sanitizeDumpPayload = setting({
  name: 'sanitize-dump-payload',
  summary: 'Every serialized value is checked in depth, whoever sends it.',
  type: oneOf('no', 'yes', 'clients'),
  default: 'no',
  isInert: true,
});

export const appendfilename = setting({
  name: 'appendfilename',
  summary: "The start of the AOF's file names.",
  type: restricted(
    fileName("appendfilename can't be a path, just a filename"),
    (name) => name !== '',
    "appendfilename can't be empty",
  ),
  default: 'appendonly.aof',
  changes: 'never',
});

export const appenddirname = setting({
  name: 'appenddirname',
  summary: "The AOF's directory, inside dir.",
  type: restricted(
    fileName("appenddirname can't be a path, just a dirname"),
    (name) => name !== '',
    "appenddirname can't be empty",
  ),
  default: 'appendonlydir',
  changes: 'never',
});

export const appendfsync = setting<'everysec' | 'always' | 'no'>({
  name: 'appendfsync',
  summary: 'How often the AOF is flushed to disk.',
  type: oneOf('everysec', 'always', 'no'),
  default: 'everysec',
});

export const noAppendfsyncOnRewrite = setting({
  name: 'no-appendfsync-on-rewrite',
  summary: 'Whether flushing the AOF rests while a snapshot is written.',
  type: yesNo,
  default: false,
});

export const autoAofRewritePercentage = setting({
  name: 'auto-aof-rewrite-percentage',
  summary: 'The growth at which the AOF is rewritten; 0 for never.',
  type: integer(0, INT32_MAX),
  default: 100,
});

export const autoAofRewriteMinSize = setting({
  name: 'auto-aof-rewrite-min-size',
  summary: 'A smaller AOF is not rewritten for its growth.',
  type: memory(0, INT64_MAX),
  default: 64 * 1024 * 1024,
});

export const aofLoadCorruptTailMaxSize = setting({
  name: 'aof-load-corrupt-tail-max-size',
  summary:
    'How many bytes may be cut from the end of each AOF file that is damaged there. They are kept in a file beside it.',
  type: memory(0, INT64_MAX),
  default: 0,
});

export const aofLoadTruncated = setting({
  name: 'aof-load-truncated',
  summary: 'Whether an AOF that ends in the middle of a command is loaded up to there.',
  type: yesNo,
  default: true,
});

export const aofUseRdbPreamble = setting({
  name: 'aof-use-rdb-preamble',
  summary: 'Whether a rewritten AOF starts from a snapshot instead of commands.',
  type: yesNo,
  default: true,
});

export const aofTimestampEnabled = setting({
  name: 'aof-timestamp-enabled',
  summary: 'Whether the AOF notes the time between commands.',
  type: yesNo,
  default: false,
});

export const aofRewriteIncrementalFsync = setting({
  name: 'aof-rewrite-incremental-fsync',
  summary: 'Whether a rewritten AOF is flushed to disk as it is written.',
  type: yesNo,
  default: true,
});

export const aofDisableAutoGc = setting({
  name: 'aof-disable-auto-gc',
  summary: 'Whether the files that a rewrite replaced are kept.',
  type: yesNo,
  default: false,
  isHidden: true,
});

export const rdbKeySaveDelay = setting({
  name: 'rdb-key-save-delay',
  summary: 'Microseconds to wait after saving each key, for tests.',
  type: integer(-INT32_MAX - 1, INT32_MAX),
  default: 0,
  isHidden: true,
});

export const keyLoadDelay = setting({
  name: 'key-load-delay',
  summary: 'Microseconds to wait after loading each key, for tests.',
  type: integer(-INT32_MAX - 1, INT32_MAX),
  default: 0,
  isHidden: true,
});

export const loadingProcessEventsIntervalBytes = setting({
  name: 'loading-process-events-interval-bytes',
  summary: 'How much is loaded between answers to clients.',
  type: memory(1024, INT32_MAX),
  default: 2 * 1024 * 1024,
  isHidden: true,
});

export const PERSISTENCE_SETTINGS = [
  save,
  appendonly,
  dbfilename,
  rdbcompression,
  rdbchecksum,
  rdbSaveIncrementalFsync,
  stopWritesOnBgsaveError,
  sanitizeDumpPayload,
  appendfilename,
  appenddirname,
  appendfsync,
  noAppendfsyncOnRewrite,
  autoAofRewritePercentage,
  autoAofRewriteMinSize,
  aofLoadTruncated,
  aofLoadCorruptTailMaxSize,
  aofUseRdbPreamble,
  aofTimestampEnabled,
  aofRewriteIncrementalFsync,
  aofDisableAutoGc,
  rdbKeySaveDelay,
  keyLoadDelay,
  loadingProcessEventsIntervalBytes,
];
