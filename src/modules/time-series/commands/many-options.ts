import type { Call } from '../../../engine/dispatch/call.ts';
import { wrongArity } from '../../../protocol/command-error.ts';
import { type Aggregator, aggregatorNamed } from '../aggregators.ts';
import type { Label } from '../storage/labels.ts';
import { refusal } from './arguments.ts';
import { type Filter, parseFilter, TEXT_HEAP_BYTES } from './filters.ts';

/** These end a list of labels or of filters. */
const KEYWORDS = [
  ...['withlabels', 'selected_labels', 'filter', 'groupby', 'excludeempty', 'latest', 'count', 'align'],
  ...['aggregation', 'filter_by_ts', 'filter_by_value'],
];

export interface Grouping {
  readonly label: string;
  readonly reducer: Aggregator;
}

/** Reads the arguments that say which series a command covers, and how it shows them. */
export class ManyOptions {
  readonly filters: Filter[] = [];
  grouping: Grouping | undefined;
  excludesEmpty = false;
  showsAllLabels = false;
  readonly #selectedLabels: string[] = [];
  readonly #call: Call;

  constructor(call: Call) {
    this.#call = call;
    let index = 1;
    while (index < call.args.count && !call.args.is(index, 'filter')) index++;
    if (index === call.args.count) throw refusal('missing FILTER argument');
  }

  /** Takes an option of all such commands, and returns the index after it. */
  parseShared(index: number): number | undefined {
    const { args, heap } = this.#call;
    let next: number;
    if (args.is(index, 'filter')) {
      next = this.#parseList(index, 'missing labels for filter argument', (i) => {
        this.filters.push(parseFilter(this.#call, i));
      });
    } else if (args.is(index, 'selected_labels')) {
      next = this.#parseList(index, 'SELECT_LABELS should have at least 1 parameter', (i) => {
        heap.borrow(2 * TEXT_HEAP_BYTES + args.lengthAt(i));
        this.#selectedLabels.push(args.text(i));
      });
    } else if (args.is(index, 'withlabels')) {
      this.showsAllLabels = true;
      next = index + 1;
    } else {
      return undefined;
    }
    if (this.showsAllLabels && this.#selectedLabels.length > 0)
      throw refusal('cannot accept WITHLABELS and SELECT_LABELS together');
    return next;
  }

  /** The same, with the options of TS.MRANGE. */
  parseForRange(index: number, commandName: string): number | undefined {
    const { args } = this.#call;
    if (args.is(index, 'excludeempty')) {
      this.excludesEmpty = true;
      return index + 1;
    }
    if (!args.is(index, 'groupby')) return this.parseShared(index);
    if (index + 3 >= args.count || !args.is(index + 2, 'reduce')) throw wrongArity(commandName);
    const reducer = aggregatorNamed(args.keyword(index + 3));
    if (!reducer || reducer === 'first' || reducer === 'last' || reducer === 'twa')
      throw refusal('Invalid reducer type');
    this.grouping = { label: args.text(index + 1), reducer };
    return index + 4;
  }

  /** The labels to show of a series or a group. */
  shown(owner: { readonly labels: readonly Label[] }): readonly (readonly [string, string | undefined])[] {
    if (this.showsAllLabels) return owner.labels;
    const values = new Map(this.#selectedLabels.length > 0 ? [...owner.labels].reverse() : []);
    return this.#selectedLabels.map((name) => [name, values.get(name)]);
  }

  #parseList(keywordIndex: number, reasonIfEmpty: string, take: (index: number) => void): number {
    const { args } = this.#call;
    let index = keywordIndex + 1;
    while (index < args.count && !KEYWORDS.includes(args.keyword(index))) take(index++);
    if (index === keywordIndex + 1) throw refusal(reasonIfEmpty);
    return index;
  }
}
