import { CommandError } from '../../../protocol/command-error.ts';
import { Slice } from '../../../protocol/slice.ts';
import { compilePath } from '../../json/api.ts';
import { compileExpression, type Evaluator } from '../aggregate/expression.ts';
import type { Value } from '../aggregate/value.ts';
import { shown } from '../arg-reader.ts';
import { StopWords } from '../text/stop-words.ts';
import type { Definition, Field, FieldOptions, Location } from './definition.ts';
import { MAX_FIELDS, TOO_MANY_FIELDS } from './grammar.ts';

/** What an index's FILTER is asked about. */
export interface Candidate {
  readonly key: Slice;
  valueAt(location: Location, isNumeric: boolean): Value;
}

/** A definition that has been checked, with its paths and its filter compiled. */
export class Schema {
  readonly definition: Definition<Field>;
  readonly textFields: Field[] = [];
  readonly stopWords: StopWords;
  readonly languageAt: Location | undefined;
  readonly scoreAt: Location | undefined;
  readonly payloadAt: Location | undefined;
  readonly filter: Evaluator<Candidate> | undefined;
  readonly #byName = new Map<string, Field>();

  /** Throws a CommandError if the definition makes no sense. */
  constructor(definition: Definition) {
    if (definition.fields.length > MAX_FIELDS) throw TOO_MANY_FIELDS;
    this.definition = { ...definition, fields: [] };
    for (const options of definition.fields) this.#add(options);
    this.stopWords = new StopWords(definition.stopWords);
    [this.languageAt, this.scoreAt, this.payloadAt] = [
      definition.languageField,
      definition.scoreField,
      definition.payloadField,
    ].map((identifier) => (identifier === undefined ? undefined : this.locate(identifier)));
    const { filter } = definition;
    this.filter = filter === undefined ? undefined : compileExpression(filter, (name) => this.#property(name));
  }

  get fields(): readonly Field[] {
    return this.definition.fields;
  }

  field(name: string): Field | undefined {
    return this.#byName.get(name);
  }

  locate(identifier: string): Location {
    const bytes = Slice.of(identifier);
    return { identifier, bytes, path: this.definition.keyType === 'JSON' ? compilePath(bytes) : undefined };
  }

  /** Where a query finds what it calls by this name. Of a JSON document, that is a field of the schema or a path. */
  resolve(name: string): Location | undefined {
    const location = this.field(name)?.location;
    return location ?? (this.definition.keyType === 'HASH' || name.startsWith('$') ? this.locate(name) : undefined);
  }

  #add(options: FieldOptions): void {
    if (this.#byName.has(options.name)) throw new CommandError(`Duplicate field in schema - ${shown(options.name)}`);
    const location = this.locate(options.identifier);
    const field = { ...options, location, position: this.fields.length, textNumber: this.textFields.length };
    this.definition.fields.push(field);
    this.#byName.set(field.name, field);
    if (field.type === 'TEXT') this.textFields.push(field);
  }

  #property(name: string): Evaluator<Candidate> {
    if (name === '__key') return ({ key }) => key.toString();
    const field = this.field(name);
    const location = field?.location ?? this.locate(name);
    return (candidate) => candidate.valueAt(location, field?.type === 'NUMERIC');
  }
}
