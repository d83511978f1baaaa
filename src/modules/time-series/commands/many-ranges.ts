import type { Call } from '../../../engine/dispatch/call.ts';
import type { Reply } from '../../../protocol/reply.ts';
import { latestOf } from '../links.ts';
import { Merge } from '../query/merge.ts';
import { type RowSink, Selection } from '../query/select.ts';
import { Summary } from '../query/summary.ts';
import { type Label, labelBytes, labelValue } from '../storage/labels.ts';
import { openFound, TEXT_HEAP_BYTES } from './filters.ts';
import type { Grouping, ManyOptions } from './many-options.ts';
import type { RangeOptions } from './range-options.ts';
import { replyLabels, replyRows } from './replies.ts';

/** RESP3 alone says how a result came about. */
function replyNote(reply: Reply, name: string, texts: readonly string[]): void {
  if (reply.protocol === 2) return;
  reply.map(1);
  reply.text(name);
  reply.texts(texts);
}

/** Starts the entry of a series or a group, which has so many parts after its name in RESP2 and in RESP3. */
export function beginEntry(reply: Reply, name: string, resp2Parts: number, resp3Parts: number): void {
  if (reply.protocol === 2) reply.array(1 + resp2Parts);
  reply.text(name);
  if (reply.protocol === 3) reply.array(resp3Parts);
}

/** Writes the reply of TS.MRANGE or TS.MREVRANGE. */
export class ManyRanges {
  readonly #call: Call;
  readonly #many: ManyOptions;
  readonly #range: RangeOptions;
  readonly #selection: Selection;

  constructor(call: Call, many: ManyOptions, range: RangeOptions) {
    this.#call = call;
    this.#many = many;
    this.#range = range;
    this.#selection = new Selection(range.query);
  }

  replyEach(keys: readonly string[]): void {
    const { reply } = this.#call;
    const start = reply.position;
    let count = 0;
    for (const key of keys) {
      if (reply.overflowed) break;
      const { position } = reply;
      beginEntry(reply, key, 2, 3);
      replyLabels(reply, this.#many.shown(openFound(this.#call, key)));
      replyNote(reply, 'aggregators', this.#range.aggregators[0] ?? []);
      if (replyRows(reply, (sink) => this.#select(key, sink)) > 0 || !this.#many.excludesEmpty) count++;
      else reply.rewind(position);
    }
    reply.nestedMap(count, start);
  }

  replyGroups(keys: readonly string[], grouping: Grouping): void {
    const { reply, heap } = this.#call;
    const groups = new Map<string, string[]>();
    for (const key of keys) {
      const { labels } = openFound(this.#call, key);
      const value = labelValue(labels, grouping.label);
      if (value === undefined) continue;
      // The value is a part of one string with all labels, and keeps that alive.
      heap.borrow(2 * TEXT_HEAP_BYTES + (groups.has(value) ? 0 : labelBytes(labels)));
      const members = groups.get(value) ?? [];
      groups.set(value, members);
      members.push(key);
    }
    reply.nestedMap(groups.size);
    for (const value of [...groups.keys()].sort()) this.#replyGroup(grouping, value, groups.get(value) as string[]);
  }

  #replyGroup({ label, reducer }: Grouping, value: string, keys: string[]): void {
    const { reply } = this.#call;
    const labels: Label[] = [[label, value]];
    if (reply.protocol === 2) labels.push(['__reducer__', reducer], ['__source__', keys.join()]);
    beginEntry(reply, `${label}=${value}`, 2, 4);
    replyLabels(reply, this.#many.shown({ labels }));
    replyNote(reply, 'reducers', [reducer]);
    replyNote(reply, 'sources', keys);

    const { direction, limit } = this.#range.query;
    const merge = new Merge(direction);
    for (const key of keys) merge.add(1, (sink) => this.#select(key, sink));
    const summary = new Summary();
    const result = new Float64Array(1);
    const take = (_column: number, sample: number): void => {
      if (summary.count === 0 && Number.isFinite(sample)) summary.centre = sample;
      summary.add(0, sample);
    };
    replyRows(reply, (sink) =>
      merge.run(limit, take, (time) => {
        result[0] = reducer === 'sum' && summary.count === 0 ? Number.NaN : summary.result(reducer);
        summary.reset();
        return sink(time, result);
      }),
    );
  }

  #select(key: string, sink: RowSink): number {
    const series = openFound(this.#call, key);
    const latest = this.#range.wantsLatest ? latestOf(this.#call.db, series) : undefined;
    return this.#selection.run(series, latest, this.#range.aggregators[0], sink);
  }
}
