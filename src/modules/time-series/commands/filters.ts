import type { Call } from '../../../engine/dispatch/call.ts';
import { Slice } from '../../../protocol/slice.ts';
import type { Arena } from '../../../structures/arena/arena.ts';
import type { Pointer } from '../../../structures/arena/pointer.ts';
import type { ReadOnly } from '../../../values/read-only.ts';
import { seriesAt } from '../links.ts';
import { nameAt, type Series } from '../series.ts';
import { type Label, packLabel } from '../storage/labels.ts';
import { workspaceOf } from '../workspace.ts';
import { refusal } from './arguments.ts';

/** A string in a Set or an array, beyond its characters. */
export const TEXT_HEAP_BYTES = 96;
/** A filter with its Set. */
const FILTER_HEAP_BYTES = 768;
/** The rarest matcher is looked for among so many. */
const COMPARED_MATCHERS = 16;

/** Asks that a series has a label with one of some values, or with any if none are given; or that it has not. */
export interface Filter {
  readonly name: string;
  readonly values: ReadonlySet<string>;
  readonly isWanted: boolean;
}

function isMatcher({ values, isWanted }: Filter): boolean {
  return isWanted && values.size > 0;
}

export function parseFilter({ args, heap }: Call, index: number): Filter {
  heap.borrow(FILTER_HEAP_BYTES + args.lengthAt(index));
  const text = args.text(index);
  const sign = text.indexOf('=');
  const isNegated = text[sign - 1] === '!';
  const name = text.slice(0, isNegated ? sign - 1 : sign);
  const rest = text.slice(sign + 1);
  const isList = rest.startsWith('(');
  if (sign < 0 || name === '' || (isList && !rest.endsWith(')'))) throw refusal('failed parsing labels');
  if (!isList) return { name, values: new Set(rest === '' ? [] : [rest]), isWanted: isNegated === (rest === '') };
  const values = new Set<string>();
  for (const [value] of rest.slice(1, -1).matchAll(/[^,]+/g)) {
    heap.borrow(TEXT_HEAP_BYTES);
    values.add(value);
  }
  // No label has an empty value, so an empty list matches nothing.
  return { name, values: values.size > 0 ? values : values.add(''), isWanted: !isNegated };
}

export function parseFilters(call: Call, start: number): Filter[] {
  return Array.from({ length: call.args.count - start }, (_, offset) => parseFilter(call, start + offset));
}

function passes(labels: readonly Label[], { name, values, isWanted }: Filter): boolean {
  return isWanted === labels.some((label) => label[0] === name && (values.size === 0 || values.has(label[1])));
}

function* prefixesOf({ name, values }: Filter): Generator<string> {
  for (const value of values) yield packLabel([name, value]);
}

/** Finds series by their labels, in the database of a call. */
export class Finder {
  readonly #arena: Arena;

  constructor(arena: Arena) {
    this.#arena = arena;
  }

  /** The keys of the series that pass all filters, in order. */
  matching(call: Call, filters: readonly Filter[]): string[] {
    const matchers = filters.filter(isMatcher);
    if (matchers.length === 0) throw refusal('please provide at least one matcher');
    return this.#keysOf(call, this.#owners(prefixesOf(this.#rarest(matchers.slice(0, COMPARED_MATCHERS)))), filters);
  }

  /** The keys of all series that have a label, in order. */
  labelled(call: Call): string[] {
    return this.#keysOf(call, this.#owners(['']), []);
  }

  #owners(prefixes: Iterable<string>): Generator<Pointer, void> {
    return workspaceOf(this.#arena).labelIndex.owners(prefixes);
  }

  /** Steps through the postings of all matchers in turn, so the work follows the shortest list. */
  #rarest(matchers: Filter[]): Filter {
    if (matchers.length === 1) return matchers[0];
    const scans = matchers.map((matcher) => this.#owners(prefixesOf(matcher)));
    for (let i = 0; ; i = (i + 1) % scans.length) if (scans[i].next().done) return matchers[i];
  }

  #keysOf({ db, heap }: Call, roots: Iterable<Pointer>, filters: readonly Filter[]): string[] {
    const keys = new Set<string>();
    for (const root of roots) {
      const key = nameAt(this.#arena, root);
      // A series of another database, or one that waits to be freed, is not the one that its name leads to.
      const series = key && seriesAt(db, key);
      if (!key || series?.root !== root) continue;
      const labels = filters.length > 1 ? series.labels : undefined;
      if (labels && !filters.every((filter) => passes(labels, filter))) continue;
      heap.borrow(TEXT_HEAP_BYTES + key.length);
      keys.add(key.toString());
    }
    return [...keys].sort();
  }
}

/** Those of some keys that the caller's ACL user may read. */
export function readableOf({ client: { user, command }, args }: Call, keys: string[]): string[] {
  const mayRead = command && user?.keyFilterFor(command, args, 'access');
  return mayRead ? keys.filter((key) => mayRead(Slice.of(key))) : keys;
}

/** Opens a series that the finder has just named. */
export function openFound({ db }: Call, key: string): ReadOnly<Series> {
  return seriesAt(db, Slice.of(key)) as ReadOnly<Series>;
}
