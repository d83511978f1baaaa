import type { Call } from '../../../engine/dispatch/call.ts';
import { type CommandSpec, command } from '../../../engine/dispatch/command.ts';
import { wrongArity } from '../../../protocol/command-error.ts';
import type { Reply } from '../../../protocol/reply.ts';
import type { Arena } from '../../../structures/arena/arena.ts';
import { BACKWARD, type Direction, FORWARD } from '../../../structures/radix-tree/radix-tree.ts';
import { labelBytes } from '../storage/labels.ts';
import { refusal, unknownArgument } from './arguments.ts';
import { type Filter, Finder, openFound, parseFilters, readableOf, TEXT_HEAP_BYTES } from './filters.ts';
import { ManyOptions } from './many-options.ts';
import { beginEntry, ManyRanges } from './many-ranges.ts';
import { lastSampleOf } from './range.ts';
import { RangeOptions, rangeSyntax } from './range-options.ts';
import { replyLabels, replySample } from './replies.ts';

const FILTERS = 'filter [filter ...]';
const SHOWN = '[WITHLABELS | SELECTED_LABELS label [label ...]]';

/** A result that left out some series would pass for the whole, so a user must be allowed to read them all. */
function readableKeys(call: Call, finder: Finder, filters: readonly Filter[]): string[] {
  const keys = finder.matching(call, filters);
  if (readableOf(call, keys).length < keys.length)
    throw refusal("current user doesn't have read permission to one or more keys that match the specified filter");
  return keys;
}

function replySet(reply: Reply, texts: readonly string[]): void {
  reply.set(texts.length);
  for (const text of texts) reply.text(text);
}

function mget(call: Call, finder: Finder): void {
  const { args, db, reply } = call;
  const options = new ManyOptions(call);
  let wantsLatest = false;
  for (let i = 1; i < args.count; ) {
    wantsLatest ||= args.is(i, 'latest');
    const next = args.is(i, 'latest') ? i + 1 : options.parseShared(i);
    if (next === undefined) throw unknownArgument(args, i);
    i = next;
  }
  const keys = readableKeys(call, finder, options.filters);
  reply.nestedMap(keys.length);
  for (const key of keys) {
    if (reply.overflowed) break;
    const series = openFound(call, key);
    beginEntry(reply, key, 2, 2);
    replyLabels(reply, options.shown(series));
    replySample(reply, lastSampleOf(db, series, wantsLatest));
  }
}

function mrange(call: Call, finder: Finder, direction: Direction, name: string): void {
  const many = new ManyOptions(call);
  const range = new RangeOptions(call, { start: 1, direction }, (index) => many.parseForRange(index, name));
  const { grouping } = many;
  if (grouping && range.aggregators[0]?.length > 1)
    throw refusal('GROUPBY is not allowed when multiple aggregators are specified');
  if (grouping && many.excludesEmpty) throw refusal('EXCLUDEEMPTY is not allowed with GROUPBY');
  const keys = readableKeys(call, finder, many.filters);
  const ranges = new ManyRanges(call, many, range);
  if (grouping) ranges.replyGroups(keys, grouping);
  else ranges.replyEach(keys);
}

function queryIndex(call: Call, finder: Finder): void {
  replySet(call.reply, readableOf(call, finder.matching(call, parseFilters(call, 1))));
}

function queryLabels(call: Call, finder: Finder): void {
  const { args, reply, heap } = call;
  const wantsValues = args.is(1, 'values');
  if (!wantsValues && !args.is(1, 'labels')) throw refusal('unknown subtype, must be one of LABELS|VALUES');
  const filterIndex = wantsValues ? 3 : 2;
  if (args.count < filterIndex) throw wrongArity('ts.querylabels');
  const isFiltered = args.count > filterIndex;
  if (isFiltered && !args.is(filterIndex, 'filter')) throw unknownArgument(args, filterIndex);
  if (args.count === filterIndex + 1) throw refusal('FILTER given with no filter expressions');
  const wanted = wantsValues ? args.text(2) : undefined;
  const found = new Set<string>();
  const keys = isFiltered ? finder.matching(call, parseFilters(call, filterIndex + 1)) : finder.labelled(call);
  for (const key of readableOf(call, keys)) {
    const { labels } = openFound(call, key);
    const sizeBefore = found.size;
    for (const [name, value] of labels) if (!wantsValues || name === wanted) found.add(wantsValues ? value : name);
    if (found.size > sizeBefore) heap.borrow((found.size - sizeBefore) * TEXT_HEAP_BYTES + labelBytes(labels));
  }
  replySet(reply, [...found].sort());
}

/** The commands that find series by their labels. In a cluster each node answers for its own keys. */
export function labelCommands(arena: Arena): CommandSpec[] {
  const finder = new Finder(arena);
  const queryindex = command({
    name: 'ts.queryindex',
    summary: 'List the time series of this node that match some filters.',
    syntax: FILTERS,
    since: '8.0.0',
    arity: -2,
    flags: ['readonly', 'touches_arbitrary_keys'],
    tips: ['dont_cache', 'request_policy:all_shards'],
    run: (call) => queryIndex(call, finder),
  });
  // Groups and labels from several nodes overlap, so a client cannot just join the answers.
  const overlapping = { ...queryindex, tips: ['dont_cache', 'request_policy:all_shards', 'response_policy:special'] };
  const ranges = {
    ...overlapping,
    syntax: `${rangeSyntax()} ${SHOWN} [EXCLUDEEMPTY] FILTER ${FILTERS} [GROUPBY label REDUCE reducer]`,
    arity: -4,
  };
  return [
    queryindex,
    command({
      ...queryindex,
      name: 'ts.mget',
      summary: 'Get the last sample of each time series of this node that matches some filters.',
      syntax: `[LATEST] ${SHOWN} FILTER ${FILTERS}`,
      arity: -3,
      run: (call) => mget(call, finder),
    }),
    command({
      ...ranges,
      name: 'ts.mrange',
      summary: 'Get a range of each time series of this node that matches some filters.',
      run: (call) => mrange(call, finder, FORWARD, 'ts.mrange'),
    }),
    command({
      ...ranges,
      name: 'ts.mrevrange',
      summary: 'Get a range of each time series of this node that matches some filters, the last sample first.',
      run: (call) => mrange(call, finder, BACKWARD, 'ts.mrevrange'),
    }),
    command({
      ...overlapping,
      name: 'ts.querylabels',
      summary: "List the names of the labels on this node's time series, or the values of one.",
      syntax: `<LABELS | VALUES label> [FILTER ${FILTERS}]`,
      since: '8.10.0',
      run: (call) => queryLabels(call, finder),
    }),
  ];
}
