import { resolve } from '#runtime/paths';
import { INT64_MAX } from '../../protocol/integer.ts';
import type { OutputClass, OutputLimit, OutputLimits } from '../clients/output-limit.ts';
import { setting } from './setting.ts';
import { ConfigError, integer, memory, parseMemory, path, type SettingType } from './setting-types.ts';

const MB = 1024 * 1024;
export const INT32_MAX = 2 ** 31 - 1;

export const databases = setting({
  name: 'databases',
  summary: 'The number of databases.',
  type: integer(1, INT32_MAX),
  default: 16,
  changes: 'never',
});

export const dir = setting({
  name: 'dir',
  summary: 'The directory that other relative paths count from. It must exist.',
  type: { ...path, parse: (words, previous) => resolve(previous, path.parse(words, previous)) },
  default: '.',
  changes: 'protected',
  isFixedWhileLoading: true,
});

export const hz = setting({
  name: 'hz',
  summary: 'How many times a second the server expires keys and looks after its clients, from 1 to 500.',
  type: {
    ...integer(0, INT32_MAX),
    parse: (words) => Math.min(500, Math.max(1, integer(0, INT32_MAX).parse(words, 0))),
  },
  default: 10,
});

export const maxclients = setting({
  name: 'maxclients',
  summary: 'The most clients that may be connected at once.',
  type: integer(1, 2 ** 32 - 1),
  default: 10_000,
});

export const protoMaxBulkLen = setting({
  name: 'proto-max-bulk-len',
  summary: 'The longest argument and the longest string. A whole request must also be under 2 GiB.',
  type: memory(MB, INT64_MAX),
  default: 512 * MB,
});

export const clientQueryBufferLimit = setting({
  name: 'client-query-buffer-limit',
  summary: 'A client is closed when this much of its input is waiting to run, queued commands included.',
  type: memory(MB, INT64_MAX),
  default: 1024 * MB,
});

const OUTPUT_CLASSES = new Map<string, OutputClass>([
  ['normal', 'normal'],
  ['slave', 'replica'],
  ['replica', 'replica'],
  ['pubsub', 'pubsub'],
]);

const outputLimits: SettingType<OutputLimits> = {
  description: 'class hard-size soft-size soft-seconds ...',
  isMultiWord: true,
  parse(words, previous) {
    if (words.join('') === '') return previous;
    if (words.length % 4 !== 0) throw new ConfigError('Wrong number of arguments in buffer limit configuration.');
    const limits = { ...previous };
    for (let at = 0; at < words.length; at += 4) {
      const outputClass = OUTPUT_CLASSES.get(words[at].toLowerCase());
      if (!outputClass) throw new ConfigError('Invalid client class specified in buffer limit configuration.');
      const [hard, soft] = [parseMemory(words[at + 1]), parseMemory(words[at + 2])];
      if (hard === undefined || soft === undefined || !/^\d+$/.test(words[at + 3])) {
        throw new ConfigError('Error in hard, soft or soft_seconds setting in buffer limit configuration.');
      }
      limits[outputClass] = { hardBytes: Number(hard), softBytes: Number(soft), softSeconds: Number(words[at + 3]) };
    }
    return limits;
  },
  format: ({ normal, replica, pubsub }) => limitLines({ normal, slave: replica, pubsub }).flat().join(' '),
  toLines: limitLines,
};

function limitLines(limits: Readonly<Record<string, OutputLimit>>): string[][] {
  return Object.entries(limits).map(([name, limit]) =>
    [name, limit.hardBytes, limit.softBytes, limit.softSeconds].map(String),
  );
}

export const clientOutputBufferLimit = setting({
  name: 'client-output-buffer-limit',
  summary: 'For each class of client, the unsent output at which it is closed: at once, or after some seconds.',
  type: outputLimits,
  default: {
    normal: { hardBytes: 0, softBytes: 0, softSeconds: 0 },
    replica: { hardBytes: 256 * MB, softBytes: 64 * MB, softSeconds: 60 },
    pubsub: { hardBytes: 32 * MB, softBytes: 8 * MB, softSeconds: 60 },
  },
});

export const CORE_SETTINGS = [
  databases,
  dir,
  hz,
  maxclients,
  protoMaxBulkLen,
  clientQueryBufferLimit,
  clientOutputBufferLimit,
];
