import type { Config } from '../../../engine/config/config.ts';
import { CommandError } from '../../../protocol/command-error.ts';
import { readLimit } from '../aggregate/pipeline.ts';
import { withoutAt } from '../aggregate/reducers.ts';
import { type ArgReader, badArguments } from '../arg-reader.ts';
import { boundOf, circleOf } from '../query/clauses.ts';
import { QueryOptions } from '../query/options.ts';
import type { QueryNode } from '../query/tree.ts';
import type { Schema } from '../schema/schema.ts';
import { maxSearchResults } from '../settings.ts';
import type { Summary, Tags } from '../text/highlighter.ts';

const MAX_RETURNED = 4096;

/** Applies to the fields that it names, or without any to all. */
type ForFields<Options> = Options & { readonly fields: ReadonlySet<string> | undefined };

/** The options of FT.SEARCH. */
export class SearchRequest {
  readonly query: QueryOptions;
  offset = 0;
  count = 10;
  sortBy: { readonly name: string; readonly direction: 1 | -1 } | undefined = undefined;
  hasContent = true;
  /** By the names that the reply gives them. */
  returned: Map<string, string> | undefined = undefined;
  withScores = false;
  withPayloads = false;
  withSortKeys = false;
  tags: ForFields<Tags> | undefined = undefined;
  summary: ForFields<Summary> | undefined = undefined;

  constructor(reader: ArgReader, schema: Schema, config: Config) {
    this.query = new QueryOptions(config);
    while (reader.left > 0) if (!this.query.take(reader)) this.#readOption(reader, schema, config);
    const { flags } = schema.definition;
    if ((this.tags || this.summary) && (flags.has('NOHL') || flags.has('NOOFFSETS')))
      throw new CommandError('Cannot use highlight/summarize because NOOFSETS was specified at index level');
  }

  #readOption(reader: ArgReader, schema: Schema, config: Config): void {
    if (reader.take('LIMIT')) Object.assign(this, readLimit(reader, config.of(maxSearchResults).value));
    else if (reader.take('NOCONTENT')) this.hasContent = false;
    else if (reader.take('RETURN')) this.#readReturn(reader.counted('RETURN'));
    else if (reader.take('SORTBY')) {
      const name = withoutAt(reader.text('SORTBY'));
      this.sortBy = { name, direction: reader.takeOneOf(['ASC', 'DESC']) === 'DESC' ? -1 : 1 };
    } else if (reader.take('WITHSCORES')) this.withScores = true;
    else if (reader.take('WITHPAYLOADS')) this.withPayloads = true;
    else if (reader.take('WITHSORTKEYS')) this.withSortKeys = true;
    else if (reader.take('HIGHLIGHT')) this.tags = readHighlight(reader);
    else if (reader.take('SUMMARIZE')) this.summary = readSummarize(reader);
    else if (reader.take('FILTER')) this.query.filters.push(readFilter(reader, schema));
    else if (reader.take('GEOFILTER')) this.query.filters.push(readGeoFilter(reader, schema));
    // The count is always exact, which is more than WITHOUTCOUNT asks for.
    else if (!reader.takeOneOf(['WITHCOUNT', 'WITHOUTCOUNT'])) throw reader.unknown();
  }

  #readReturn(list: ArgReader): void {
    this.returned ??= new Map();
    if (list.left === 0) this.hasContent = false;
    while (list.left > 0) {
      const property = list.text('RETURN');
      this.returned.set(list.take('AS') ? list.text('AS') : property, property);
      if (this.returned.size > MAX_RETURNED) throw badArguments('RETURN', `it takes at most ${MAX_RETURNED} fields`);
    }
  }
}

function readFields(reader: ArgReader): Set<string> | undefined {
  const names = reader.take('FIELDS') ? reader.counted('FIELDS').rest() : [];
  return names.length === 0 ? undefined : new Set(names);
}

function readHighlight(reader: ArgReader): ForFields<Tags> {
  const fields = readFields(reader);
  return reader.take('TAGS')
    ? { fields, open: reader.text('TAGS'), close: reader.text('TAGS') }
    : { fields, open: '<b>', close: '</b>' };
}

function readSummarize(reader: ArgReader): ForFields<Summary> {
  const summary = { fields: readFields(reader), fragmentCount: 3, wordsPerFragment: 20, separator: '... ' };
  for (;;) {
    if (reader.take('FRAGS')) summary.fragmentCount = reader.integer('FRAGS', 1);
    else if (reader.take('LEN')) summary.wordsPerFragment = reader.integer('LEN', 1);
    else if (reader.take('SEPARATOR')) summary.separator = reader.text('SEPARATOR');
    else return summary;
  }
}

function readFilter(reader: ArgReader, schema: Schema): QueryNode {
  const field = schema.field(reader.text('FILTER'));
  const [min, max] = [boundOf(reader.text('FILTER')), boundOf(reader.text('FILTER'))];
  if (!min || !max) throw badArguments('FILTER', 'its bounds must be numbers');
  return field?.type === 'NUMERIC' ? { kind: 'range', field, min, max } : { kind: 'nothing' };
}

function readGeoFilter(reader: ArgReader, schema: Schema): QueryNode {
  const field = schema.field(reader.text('GEOFILTER'));
  const number = (): number => reader.double('GEOFILTER', -Infinity, Infinity);
  const circle = circleOf(number(), number(), number(), reader.text('GEOFILTER'));
  return field?.type === 'GEO' ? { kind: 'circle', field, ...circle } : { kind: 'nothing' };
}
