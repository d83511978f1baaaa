import type { HeapBudget } from '../../../engine/memory/heap-budget.ts';
import { CommandError } from '../../../protocol/command-error.ts';
import { unsupported } from '../arg-reader.ts';
import type { Field, FieldType } from '../schema/definition.ts';
import type { Schema } from '../schema/schema.ts';
import { isAscii, lowerCase } from '../text/folding.ts';
import type { Language } from '../text/languages.ts';
import { segment, Tokenizer } from '../text/tokenizer.ts';
import * as clauses from './clauses.ts';
import { compared, joined, type Part } from './nodes.ts';
import type { QueryOptions } from './options.ts';
import { Scanner } from './scanner.ts';
import type { QueryNode, QueryTree, Scope, Spelling } from './tree.ts';

const MAX_DEPTH = 128;
const TOO_DEEP = new CommandError(`Syntax error: a query may be nested at most ${MAX_DEPTH} deep`);
const EMPTY_NOT_INDEXED = new CommandError(
  'Use `INDEXEMPTY` in field creation in order to index and query for empty strings',
);
/** A node, and what the planner makes of it. */
const HEAP_BYTES_PER_NODE = 1024;
const COMPARISONS = ['==', '!=', '>=', '<=', '>', '<'];

export function parseQuery(text: string, schema: Schema, options: QueryOptions, heap: HeapBudget): QueryTree {
  return new Parser(new Scanner(text, options.dialect, options.parameters), schema, options, heap).query();
}

/**
 * From dialect 2 on, `|` binds least, and `-`, `~` and `@field:` apply to what follows at once. In dialect 1, a run of
 * plain words binds most, then `|`; `@field:` takes in both, and `-` and `~` the parts that follow too.
 */
class Parser {
  readonly #scanner: Scanner;
  readonly #schema: Schema;
  readonly #options: QueryOptions;
  readonly #heap: HeapBudget;
  readonly #isFirstDialect: boolean;
  readonly #language: Language;
  #depth = 0;

  constructor(scanner: Scanner, schema: Schema, options: QueryOptions, heap: HeapBudget) {
    this.#scanner = scanner;
    this.#schema = schema;
    this.#options = options;
    this.#heap = heap;
    this.#isFirstDialect = options.dialect === 1;
    this.#language = options.language ?? schema.definition.language;
  }

  query(): QueryTree {
    const scanner = this.#scanner;
    const scope = this.#options.fieldNames?.flatMap((name) => this.#schema.field(name) ?? []);
    const root = (scanner.peek() === '' ? undefined : this.#expression(scope)) ?? { kind: 'nothing' };
    const nearest = !this.#isFirstDialect && scanner.take('=>') ? this.#nearest() : undefined;
    if (scanner.peek() !== '') throw scanner.error();
    return { root, nearest };
  }

  #expression(scope: Scope): Part {
    if (this.#isFirstDialect) return this.#sequence(scope);
    return this.#alternatives(scope, () => this.#sequence(scope));
  }

  #alternatives(scope: Scope, read: () => Part): Part {
    const parts = [read()];
    while (this.#scanner.peek() === '|' && this.#scanner.take('|')) parts.push(read());
    return joined('or', parts, scope);
  }

  /** Parts that must all match, up to a closing character or one of `enders`. */
  #sequence(scope: Scope, enders = ''): Part {
    const parts: Part[] = [];
    do parts.push(this.#operand(scope));
    while (!`)|=${enders}`.includes(this.#scanner.peek()));
    return joined('and', parts, scope);
  }

  #operand(scope: Scope): Part {
    return this.#isFirstDialect ? this.#alternatives(scope, () => this.#unary(scope)) : this.#unary(scope);
  }

  #unary(scope: Scope): Part {
    const scanner = this.#scanner;
    if (++this.#depth > MAX_DEPTH) throw TOO_DEEP;
    const sign = scanner.peek();
    let part: Part;
    if (sign === '~' || (sign === '-' && !scanner.isAtNumericWord)) {
      scanner.at++;
      const child = this.#isFirstDialect ? this.#sequence(scope, sign === '-' ? '-~"' : '~') : this.#unary(scope);
      part = child && { kind: sign === '-' ? 'not' : 'optional', child };
    } else part = this.#withAttributes(this.#primary(scope));
    this.#depth--;
    return part;
  }

  #withAttributes(part: Part): Part {
    const scanner = this.#scanner;
    while (scanner.peek() === '=') {
      const start = scanner.at;
      if (!scanner.take('=>') || !scanner.take('{')) {
        scanner.at = start;
        break;
      }
      clauses.readAttributes(scanner, part ?? {});
    }
    return part;
  }

  #primary(scope: Scope): Part {
    const scanner = this.#scanner;
    const next = scanner.peek();
    this.#countNode();
    if (scanner.takeAdjacent('(')) {
      const part = this.#expression(scope);
      scanner.expect(')');
      return part;
    }
    if (next === '"' || next === "'") return this.#phrase(scope);
    if (next === '@') return this.#fieldClause(scope);
    if (next === '*' && !scanner.isWordAt(scanner.at + 1) && scanner.text[scanner.at + 1] !== '$') {
      scanner.at++;
      return { kind: 'all' };
    }
    if (!this.#isFirstDialect && scanner.takeAdjacent('ismissing(')) return this.#missing();
    const first = clauses.readSpelling(scanner);
    const words = [this.#text(first, scope)];
    while (this.#isFirstDialect && first.form === 'word' && scanner.peek() && scanner.isWordAt())
      words.push(this.#text(clauses.readSpelling(scanner), scope));
    return joined('and', words, scope);
  }

  readonly #countNode = (): void => this.#heap.borrow(HEAP_BYTES_PER_NODE);

  #text(written: Spelling, scope: Scope): Part {
    const text = lowerCase(written.text);
    this.#countNode();
    if (written.form !== 'word') return { kind: 'text', spelling: { ...written, text }, scope };
    const words: Part[] = [];
    if (this.#language !== 'chinese' || isAscii(text)) words.push(this.#word('word', text, scope));
    else segment(text, 0, (word) => words.push(this.#word('word', word.toString(), scope)));
    return joined('and', words, scope);
  }

  #word(form: 'word' | 'exact', text: string, scope: Scope): Part {
    this.#countNode();
    const isLeftOut = this.#options.dropsStopWords && this.#schema.stopWords.has(text);
    return isLeftOut ? undefined : { kind: 'text', spelling: { form, text }, scope };
  }

  #phrase(scope: Scope): Part {
    const scanner = this.#scanner;
    const textStart = scanner.at + 1;
    const text = scanner.quoted();
    if (text === '') {
      if (this.#isFirstDialect) throw scanner.error();
      if (scope && !scope.some(({ flags }) => flags.has('INDEXEMPTY'))) throw EMPTY_NOT_INDEXED;
      return this.#word('exact', '', scope);
    }
    const words: Part[] = [];
    new Tokenizer().forEachWord(text, this.#language, (word, start) => {
      words.push(this.#word('exact', word.toString(), scope));
      // Dialect 1 has no phrase that starts with a stop word, and redis-om explains this error to its users.
      if (this.#isFirstDialect && !words[0]) throw scanner.error('Syntax error', textStart + start);
    });
    return joined('phrase', words, scope);
  }

  #missing(): QueryNode {
    const scanner = this.#scanner;
    scanner.expect('@');
    const start = scanner.at;
    const field = this.#schema.field(scanner.name());
    if (!field) throw scanner.error('Unknown field', start);
    if (!field.flags.has('INDEXMISSING'))
      throw scanner.error("'ismissing' requires defining the field with 'INDEXMISSING'", start);
    scanner.expect(')');
    return { kind: 'missing', field };
  }

  /** Dialect 1 finds nothing in a field that is unknown or of another type, and the others refuse it. */
  #field(name: string, type: FieldType, start: number): Field | undefined {
    const field = this.#schema.field(name);
    if (field?.type === type) return field;
    if (this.#isFirstDialect) return undefined;
    throw this.#scanner.error(field ? `Expected a ${type} field` : 'Unknown field', start);
  }

  #fieldClause(outer: Scope): Part {
    const scanner = this.#scanner;
    const start = scanner.at++;
    const names = [scanner.name()];
    const field = (type: FieldType): Field | undefined => this.#field(names[0], type, start);
    const comparison = this.#isFirstDialect ? undefined : COMPARISONS.find((operator) => scanner.take(operator));
    if (comparison) return compared(field('NUMERIC') as Field, comparison, scanner.number());
    while (scanner.take('|')) {
      this.#countNode();
      scanner.take('@');
      names.push(scanner.name());
    }
    scanner.expect(':');
    if (names.length === 1 && scanner.take('{')) return this.#tags(field('TAG')) ?? { kind: 'nothing' };
    if (names.length === 1 && scanner.take('[')) {
      const node = this.#bracketed(field);
      scanner.expect(']');
      return node ?? { kind: 'nothing' };
    }
    const named = new Set(names.flatMap((name) => this.#field(name, 'TEXT', start) ?? []));
    return this.#operand(outer ? outer.filter((each) => named.has(each)) : [...named]);
  }

  #tags(field: Field | undefined): Part {
    const spellings = clauses.readTags(this.#scanner, this.#countNode);
    if (field && !field.flags.has('INDEXEMPTY') && spellings.some(({ text }) => text === '')) throw EMPTY_NOT_INDEXED;
    return field && { kind: 'tags', field, spellings };
  }

  #bracketed(fieldOf: (type: FieldType) => Field | undefined): Part {
    const scanner = this.#scanner;
    if (!this.#isFirstDialect && scanner.takeKeyword('VECTOR_RANGE')) {
      const radius = clauses.readRadius(scanner);
      return { kind: 'within', radius, ...clauses.readVector(scanner, fieldOf('VECTOR') as Field) };
    }
    if (['WITHIN', 'CONTAINS', 'INTERSECTS', 'DISJOINT'].some((keyword) => scanner.takeKeyword(keyword)))
      throw unsupported('A query of a GEOSHAPE');
    const min = clauses.readBound(scanner);
    const isClosed = (): boolean => !scanner.take(',') && scanner.text[scanner.at] === ']';
    const max = isClosed() && !this.#isFirstDialect && !min.isExclusive ? min : clauses.readBound(scanner);
    const circle = isClosed() ? undefined : clauses.circleOf(min.value, max.value, scanner.number(), scanner.value());
    const field = fieldOf(circle ? 'GEO' : 'NUMERIC');
    return field && (circle ? { kind: 'circle', field, ...circle } : { kind: 'range', field, min, max });
  }

  #nearest(): QueryTree['nearest'] {
    const scanner = this.#scanner;
    scanner.expect('[');
    if (!scanner.takeKeyword('KNN')) throw scanner.error();
    const count = scanner.number();
    if (!Number.isSafeInteger(count) || count < 0) throw scanner.error();
    scanner.expect('@');
    const start = scanner.at;
    const nearest = { count, ...clauses.readVector(scanner, this.#field(scanner.name(), 'VECTOR', start) as Field) };
    while (!scanner.take(']')) {
      const name = scanner.takeKeyword('AS') ? 'yield_distance_as' : scanner.name();
      clauses.setAttribute(nearest, name, scanner.value());
    }
    if (scanner.take('=>')) {
      scanner.expect('{');
      clauses.readAttributes(scanner, nearest);
    }
    nearest.distanceName ??= `__${nearest.field.name}_score`;
    return nearest;
  }
}
