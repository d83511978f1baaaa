import { Slice } from '../../protocol/slice.ts';
import { moduleForm } from '../../values/module-form.ts';
import type { Plain, ValueType } from '../../values/value-type.ts';
import { loadSeries, saveSeries } from './rdb/series-fields.ts';
import { prefetchSeries, Series } from './series.ts';

export const SeriesType: ValueType<Series> = {
  id: 15,
  name: 'TSDB-TYPE',
  eventClass: 'd',
  open: (cell) => new Series(cell),
  prefetch: prefetchSeries,
  rdb: moduleForm<Series>({
    name: 'TSDB-TYPE',
    version: 9,
    loadedVersions: [6, 7, 8, 9],
    save: saveSeries,
    load: loadSeries,
  }),
  // No command sets the open bucket of a rule.
  rewrite: 'RESTORE',
  toPlain(series, text) {
    const samples: Plain[] = [];
    series.forEach(series.horizon, (time, value) => samples.push([time, value]));
    const labels = series.labels.map((label) => label.map((part) => text(Slice.of(part))));
    return { labels: Object.fromEntries(labels), samples };
  },
};
