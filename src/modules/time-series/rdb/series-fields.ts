import type { ModuleInput, ModuleOutput } from '../../../codec/module-fields.ts';
import { type Steps, step } from '../../../codec/steps.ts';
import { Slice } from '../../../protocol/slice.ts';
import type { Walk } from '../../../structures/arena/evacuation.ts';
import type { Freezer } from '../../../structures/freezing/freezer.ts';
import type { ReadOnly } from '../../../values/read-only.ts';
import { DUPLICATE_POLICIES, MAX_CHUNK_BYTES, MIN_CHUNK_BYTES } from '../options.ts';
import type { Series } from '../series.ts';
import { type ChunkImage, MAX_CHUNK_SAMPLES } from '../storage/chunk.ts';
import { type Label, MAX_LABEL_BYTES, MAX_LABELS } from '../storage/labels.ts';
import { MAX_RULES } from '../storage/rule.ts';
import { later } from '../storage/timestamps.ts';
import { emptyChunk, loadChunk, loadTime, saveChunk } from './chunk-fields.ts';
import { loadRule, saveRule } from './rule-fields.ts';

// A series is its key, retention, chunk size, encoding, last time, last value, number of samples, duplicate policy,
// whether it has a source and that key, the two IGNORE limits (from version 8), and then its labels, rules and chunks,
// each after their number.

const UNCOMPRESSED = 1;
const COMPRESSED = 2;
const FIRST_WITH_IGNORE = 8;

export function saveSeries(series: ReadOnly<Series>, out: ModuleOutput, freezer: Freezer): Walk {
  const { options, source, labels, chunks, root } = series;
  out.string(series.name);
  out.integer(options.retentionMs);
  out.integer(options.chunkBytes);
  out.integer(options.isCompressed ? COMPRESSED : UNCOMPRESSED);
  out.integer(later(series.lastTime, 0));
  out.double(series.lastValue);
  out.integer(series.length);
  out.integer(DUPLICATE_POLICIES.indexOf(options.duplicatePolicy) + 1);
  out.integer(source ? 1 : 0);
  if (source) out.string(source);
  out.integer(options.ignoredTimeMs);
  out.double(options.ignoredValue);
  out.integer(labels.length);
  for (const text of labels.flat()) out.string(Slice.of(text));
  const rules = [...series.rules()];
  out.integer(rules.length);
  for (const rule of rules) saveRule(out, rule);
  out.integer(Math.max(chunks.chunkCount(root), 1));
  return saveChunks(out, series.length > 0 ? chunks.freeze(root, freezer) : [emptyChunk()], options.isCompressed);
}

function* saveChunks(out: ModuleOutput, chunks: Iterable<ChunkImage>, isCompressed: boolean): Walk {
  for (const chunk of chunks) yield saveChunk(out, chunk, isCompressed);
}

export function* loadSeries(series: Series, input: ModuleInput): Steps {
  yield () => loadOptions(series, input);
  const labels: Label[] = [];
  let labelBytes = 0;
  for (let left = yield* step(() => input.count(MAX_LABELS)); left > 0; left--) {
    yield () => {
      const [name, value] = [input.string(0), input.string(1)];
      labelBytes += name.length + value.length;
      input.demand(labelBytes <= MAX_LABEL_BYTES);
      labels.push([name.toString(), value.toString()]);
    };
  }
  yield () => {
    series.labels = labels;
  };
  for (let left = yield* step(() => input.count(MAX_RULES)); left > 0; left--) yield () => loadRule(input, series);

  const { isCompressed } = series.options;
  for (let left = yield* step(() => input.count()); left > 0; left--) {
    const samples = yield* step(() => loadChunk(input, isCompressed, series.lastTime));
    // Chunks keep their bounds, because retention frees whole chunks, and must do the same on a replica.
    for (let start = 0; start < samples.length; start += MAX_CHUNK_SAMPLES) {
      const end = Math.min(start + MAX_CHUNK_SAMPLES, samples.length);
      yield () => series.chunks.addChunk(series.root, samples, start, end);
    }
  }
}

function loadOptions(series: Series, input: ModuleInput): void {
  // The key, and what follows from the samples, are passed over.
  input.string();
  const retentionMs = loadTime(input);
  // Old versions allowed any size.
  const chunkBytes = Math.max(MIN_CHUNK_BYTES, Math.ceil(Math.min(input.count(), MAX_CHUNK_BYTES) / 8) * 8);
  const isCompressed = (input.count(UNCOMPRESSED | COMPRESSED) & UNCOMPRESSED) === 0;
  input.unsigned();
  input.double();
  input.unsigned();
  const duplicatePolicy = DUPLICATE_POLICIES[input.count(DUPLICATE_POLICIES.length) - 1] ?? 'block';
  const source = input.count(1) === 1 ? input.string() : undefined;
  const hasIgnore = input.version >= FIRST_WITH_IGNORE;
  const ignoredTimeMs = hasIgnore ? loadTime(input) : 0;
  const ignoredValue = hasIgnore ? input.double() : 0;
  input.demand(ignoredValue >= 0);
  series.options = { retentionMs, chunkBytes, isCompressed, duplicatePolicy, ignoredTimeMs, ignoredValue };
  series.source = source;
}
