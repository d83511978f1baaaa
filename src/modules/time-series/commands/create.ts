import type { Config } from '../../../engine/config/config.ts';
import type { Call } from '../../../engine/dispatch/call.ts';
import { type CommandSpec, command } from '../../../engine/dispatch/command.ts';
import { firstKey } from '../../../engine/dispatch/key-spec.ts';
import { formatDouble } from '../../../protocol/double-text.ts';
import { Slice } from '../../../protocol/slice.ts';
import type { SeriesOptions } from '../options.ts';
import type { Series } from '../series.ts';
import * as settings from '../settings.ts';
import { postingBytes } from '../storage/label-index.ts';
import { type Label, labelBytes } from '../storage/labels.ts';
import { SeriesType } from '../type.ts';
import { editSeries, refusal } from './arguments.ts';
import { link } from './rules.ts';
import { checkLabelSize, parseWriteOptions, SERIES_SYNTAX, type WriteOptions } from './write-options.ts';

function defaultsOf(config: Config): SeriesOptions {
  return {
    retentionMs: config.of(settings.retention).value,
    isCompressed: config.of(settings.encoding).value === 'compressed',
    chunkBytes: config.of(settings.chunkSize).value,
    duplicatePolicy: config.of(settings.duplicatePolicy).value,
    ignoredTimeMs: config.of(settings.ignoredTime).value,
    ignoredValue: config.of(settings.ignoredValue).value,
  };
}

/** Makes a series under a free name. It is propagated with every option, since a replica may have other defaults. */
function createSeries({ db, effects }: Call, key: Slice, options: SeriesOptions, labels: readonly Label[]): Series {
  const series = db.editOrCreate(key, SeriesType);
  series.options = options;
  series.labels = labels;
  db.changed(series, 'ts.create');
  effects.instead(
    ...['TS.CREATE', key, 'RETENTION', options.retentionMs, 'CHUNK_SIZE', options.chunkBytes],
    ...['ENCODING', options.isCompressed ? 'COMPRESSED' : 'UNCOMPRESSED', 'DUPLICATE_POLICY', options.duplicatePolicy],
    ...['IGNORE', options.ignoredTimeMs, formatDouble(options.ignoredValue)],
  );
  if (labels.length > 0) for (const part of ['LABELS', ...labels.flat()]) effects.add(part);
  return series;
}

/** Makes the series that a write has found missing, with the compactions of `ts-compaction-policy`. */
export function createForWrite(call: Call, config: Config, { series: given, labels = [] }: WriteOptions): Series {
  const { args, db, effects } = call;
  const options = { ...defaultsOf(config), ...given };
  const compactions = config.of(settings.compactionPolicy).value.map((rule) => {
    const name = rule.aggregator.toUpperCase();
    const key = Slice.of(`${args.text(1)}_${name}_${rule.duration}${rule.alignment === 0 ? '' : `_${rule.alignment}`}`);
    if (!db.keys.sharesSlot(args.at(1), key))
      throw refusal('with ts-compaction-policy, the name of a series in a cluster needs a {hash tag}');
    const ownLabels: Label[] = [...labels, ['aggregation', name], ['time_bucket', String(rule.duration)]];
    checkLabelSize(ownLabels.length, labelBytes(ownLabels));
    return { rule, key, labels: ownLabels };
  });
  db.reserve((compactions.length + 1) * 4 * (postingBytes(labels) + args.lengthAt(1)));

  const series = createSeries(call, args.at(1), options, labels);
  for (const { rule, key, labels: ownLabels } of compactions) {
    // A key that is there already is not taken over.
    if (db.edit(key)) continue;
    link(db, series, createSeries(call, key, { ...options, retentionMs: rule.retentionMs }, ownLabels), rule);
    effects.instead('TS.CREATERULE', args.at(1), key, 'AGGREGATION', rule.aggregator, rule.duration, rule.alignment);
  }
  return series;
}

export function createCommand(config: Config): CommandSpec {
  return command({
    name: 'ts.create',
    summary: 'Create a time series.',
    syntax: `key ${SERIES_SYNTAX}`,
    since: '8.0.0',
    arity: -2,
    flags: ['write', 'denyoom', 'fast'],
    keys: firstKey('RW', 'insert'),
    run(call) {
      const { args, db, reply } = call;
      const { series, labels = [] } = parseWriteOptions(args, 2);
      if (db.edit(args.at(1))) throw refusal('key already exists');
      createSeries(call, args.at(1), { ...defaultsOf(config), ...series }, labels);
      reply.ok();
    },
  });
}

export const alter = command({
  name: 'ts.alter',
  summary: 'Change the options of a time series, or replace its labels.',
  syntax: `key ${SERIES_SYNTAX.replace(/ \[ENCODING.*?\]/, '')}`,
  since: '8.0.0',
  arity: -2,
  flags: ['write', 'denyoom'],
  keys: firstKey('RW', 'update'),
  run({ args, db, reply }) {
    const { series: changes, labels } = parseWriteOptions(args, 2);
    const series = editSeries(db, args.at(1));
    const options = { ...series.options, ...changes };
    if (options.isCompressed !== series.options.isCompressed) throw refusal('the ENCODING of a series cannot change');
    if (labels) series.labels = labels;
    series.options = options;
    db.changed(series, 'ts.alter');
    reply.ok();
  },
});
