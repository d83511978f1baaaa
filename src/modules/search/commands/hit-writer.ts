import type { Call } from '../../../engine/dispatch/call.ts';
import { formatAllDigits, formatDouble } from '../../../protocol/double-text.ts';
import type { Reply } from '../../../protocol/reply.ts';
import { toText } from '../aggregate/value.ts';
import { languageOf } from '../index/indexer.ts';
import type { Query } from '../query/query.ts';
import type { Location } from '../schema/definition.ts';
import { Highlighter } from '../text/highlighter.ts';
import type { Hit } from './hits.ts';
import { Results } from './results.ts';
import type { SearchRequest } from './search-request.ts';

interface Returned {
  readonly name: string;
  readonly property: string;
  readonly location: Location | undefined;
}

/** Writes the reply of FT.SEARCH. */
export class HitWriter {
  readonly #reply: Reply;
  readonly #query: Query;
  readonly #request: SearchRequest;
  readonly #highlighter: Highlighter | undefined;
  readonly #showsAllMatches: boolean;
  /** What is shown by name. Without RETURN the whole document follows. */
  readonly #returned: Returned[];

  constructor({ reply, heap }: Call, query: Query, request: SearchRequest) {
    const { schema } = query.index;
    const { tags, summary, returned } = request;
    this.#reply = reply;
    this.#query = query;
    this.#request = request;
    this.#highlighter = tags || summary ? new Highlighter(query.words, heap) : undefined;
    this.#showsAllMatches = request.query.dialect >= 3;
    // Distances come first, and then the field that is sorted by.
    const leading = [...query.distances.keys(), ...(request.sortBy ? [request.sortBy.name] : [])];
    const marked = [...(tags?.fields ?? []), ...(summary?.fields ?? [])];
    const first = returned ? leading.filter((name) => returned.has(name)) : [...leading, ...marked];
    const properties = new Map([...first.map((name) => [name, name] as const), ...(returned ?? [])]);
    this.#returned = Array.from(properties, ([name, property]) => ({
      name,
      property,
      location: schema.resolve(property),
    }));
  }

  write(hits: readonly Hit[], total: number): void {
    const reply = this.#reply;
    const query = this.#query;
    const { withScores, withPayloads, withSortKeys, hasContent } = this.#request;
    const results = new Results(reply);
    let hit: Hit;
    const parts: [string, () => void][] = [['id', () => reply.bulk(query.keyOf(hit.document))]];
    if (withScores) parts.push(['score', () => reply.double(hit.score)]);
    if (withPayloads) parts.push(['payload', () => this.#textOrNull(query.payloadOf(hit.document))]);
    if (withSortKeys) parts.push(['sortkey', () => this.#textOrNull(this.#sortKeyOf(hit))]);
    if (hasContent) parts.push(['extra_attributes', () => this.#writeContent(hit.document)]);
    for (hit of hits) results.add(parts);
    results.end(total);
  }

  #textOrNull(text: string | null | undefined): void {
    if (typeof text === 'string') this.#reply.text(text);
    else this.#reply.null();
  }

  #sortKeyOf({ sortValue, document }: Hit): string | undefined {
    if (typeof sortValue !== 'number') return sortValue === undefined ? undefined : `$${sortValue}`;
    const { sortBy, returned, hasContent } = this.#request;
    const field = this.#query.index.schema.field(sortBy?.name ?? '');
    // Redis gives the text of a number that it has read as a part of the whole hash.
    const isText = field && hasContent && !returned && !field.flags.has('SORTABLE') && !field.location.path;
    return isText ? `$${this.#query.open(document).valueAt(field.location, false)}` : `#${formatAllDigits(sortValue)}`;
  }

  #writeContent(document: number): void {
    const reply = this.#reply;
    const start = reply.position;
    let count = 0;
    for (const returned of this.#returned) {
      const value = this.#valueOf(document, returned);
      if (value === undefined) continue;
      count++;
      reply.text(returned.name);
      this.#textOrNull(value && this.#marked(document, returned.property, value));
    }
    if (!this.#request.returned) {
      const shownNames = this.#returned.length === 0 ? undefined : new Set(this.#returned.map(({ name }) => name));
      this.#query.forEachContent(document, this.#showsAllMatches, (name, value) => {
        if (shownNames?.has(name.toString())) return;
        count++;
        reply.bulk(name);
        if (this.#highlighter) reply.text(this.#marked(document, name.toString(), value.toString()));
        else reply.bulk(value);
      });
    }
    reply.map(count, start);
  }

  #valueOf(document: number, { property, location }: Returned): string | null | undefined {
    const distances = this.#query.distances.get(property);
    if (distances) return distances.has(document) ? toText(distances.get(document)) : undefined;
    if (property === '__key') return this.#query.keyOf(document).toString();
    if (!location) return undefined;
    const source = this.#query.open(document);
    const value = this.#showsAllMatches ? source.matchesAt(location) : source.valueAt(location, false);
    return typeof value === 'number' ? formatDouble(value) : (value as string | null | undefined);
  }

  /** Highlights or summarizes a text field, if that is asked for. */
  #marked(document: number, property: string, text: string): string {
    const { schema } = this.#query.index;
    if (!this.#highlighter) return text;
    const field = schema.textFields.find(({ name, identifier }) => name === property || identifier === property);
    const [tags, summary] = [this.#request.tags, this.#request.summary];
    const applies = (options: typeof tags | typeof summary): boolean =>
      field !== undefined &&
      options !== undefined &&
      (!options.fields || options.fields.has(field.name) || options.fields.has(property));
    if (!applies(tags) && !applies(summary)) return text;
    const language = languageOf(schema, this.#query.open(document));
    return this.#highlighter.render(
      text,
      language,
      applies(tags) ? tags : undefined,
      applies(summary) ? summary : undefined,
    );
  }
}
