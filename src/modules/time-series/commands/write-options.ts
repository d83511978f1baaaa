import type { Args } from '../../../protocol/args.ts';
import { DUPLICATE_POLICIES, type DuplicatePolicy, isChunkSize, type SeriesOptions } from '../options.ts';
import { type Label, MAX_LABEL_BYTES, MAX_LABELS } from '../storage/labels.ts';
import { bareRefusal, doubleAt, integerAt, refusal, unknownArgument } from './arguments.ts';

export const SERIES_SYNTAX =
  '[RETENTION retention] [ENCODING COMPRESSED | ENCODING UNCOMPRESSED] [CHUNK_SIZE size] [DUPLICATE_POLICY policy] ' +
  '[IGNORE max-time-diff max-value-diff] [LABELS label value [label value ...]]';

/** What follows the fixed arguments of a command that may create or alter a series. */
export interface WriteOptions {
  readonly series: Partial<SeriesOptions>;
  labels?: Label[];
  onDuplicate?: DuplicatePolicy;
  /** Where the argument of TIMESTAMP is. */
  timeIndex?: number;
}

export function parseWriteOptions(args: Args, start: number): WriteOptions {
  const options: WriteOptions = { series: {} };
  let labelBytes = 0;
  for (let i = start; i < args.count; ) {
    const { labels } = options;
    // Clients put some options after the labels. There, only capitals make a keyword, so a label can be "encoding".
    const taken = labels && !isInCapitals(args, i) ? 0 : parseOption(args, i, options);
    if (taken === 0) {
      if (!labels) throw unknownArgument(args, i);
      if (i + 1 === args.count) throw refusal("Couldn't parse LABELS");
      labelBytes += args.lengthAt(i) + args.lengthAt(i + 1);
      checkLabelSize(labels.length + 1, labelBytes);
      const [name, value] = [args.text(i), args.text(i + 1)];
      if (name === '' || value === '' || /[(),]/.test(value)) throw refusal("Couldn't parse LABELS");
      labels.push([name, value]);
    }
    i += taken || 2;
  }
  return options;
}

export function checkLabelSize(count: number, bytes: number): void {
  if (count > MAX_LABELS || bytes > MAX_LABEL_BYTES)
    throw refusal(`a series can have at most ${MAX_LABELS} labels, of ${MAX_LABEL_BYTES} bytes in all`);
}

function isInCapitals(args: Args, index: number): boolean {
  return args.lengthAt(index) <= 'DUPLICATE_POLICY'.length && /^[A-Z_]+$/.test(args.text(index));
}

/** Returns how many arguments it took: none for a word that is no option. */
function parseOption(args: Args, index: number, options: WriteOptions): number {
  const { series } = options;
  const keyword = args.keyword(index);
  switch (keyword) {
    case 'retention':
      series.retentionMs = integerAt(args, index + 1);
      if (series.retentionMs === undefined) throw refusal("Couldn't parse RETENTION");
      if (series.retentionMs < 0) throw bareRefusal("Couldn't parse RETENTION");
      return 2;
    case 'chunk_size': {
      const bytes = integerAt(args, index + 1);
      if (bytes === undefined) throw refusal("Couldn't parse CHUNK_SIZE");
      if (!isChunkSize(bytes)) throw refusal('CHUNK_SIZE value must be a multiple of 8 in the range [48 .. 1048576]');
      series.chunkBytes = Number(bytes);
      return 2;
    }
    case 'encoding':
      series.isCompressed = args.is(index + 1, 'compressed');
      if (!series.isCompressed && !args.is(index + 1, 'uncompressed')) throw refusal('unknown ENCODING parameter');
      return 2;
    case 'compressed':
    case 'uncompressed':
      series.isCompressed = keyword === 'compressed';
      return 1;
    case 'duplicate_policy':
      series.duplicatePolicy = policyAt(args, index + 1);
      return 2;
    case 'on_duplicate':
      options.onDuplicate = policyAt(args, index + 1);
      return 2;
    case 'ignore': {
      const [timeMs, value] = [integerAt(args, index + 1), doubleAt(args, index + 2)];
      if (timeMs === undefined || value === undefined) throw refusal("Couldn't parse IGNORE");
      if (timeMs < 0 || value < 0) throw refusal('IGNORE arguments cannot be negative');
      series.ignoredTimeMs = timeMs;
      series.ignoredValue = value;
      return 3;
    }
    case 'timestamp':
      if (index + 1 === args.count) throw refusal('invalid timestamp');
      options.timeIndex = index + 1;
      return 2;
    case 'labels':
      if (options.labels) return 0;
      options.labels = [];
      return 1;
    default:
      return 0;
  }
}

function policyAt(args: Args, index: number): DuplicatePolicy {
  if (index === args.count) throw refusal("Couldn't parse DUPLICATE_POLICY");
  const policy = DUPLICATE_POLICIES.find((name) => args.is(index, name));
  if (!policy) throw refusal('Unknown DUPLICATE_POLICY');
  return policy;
}
