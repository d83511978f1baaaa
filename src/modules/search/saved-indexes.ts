import type { ModuleInput, ModuleOutput } from '../../codec/module-fields.ts';
import { demand, RdbError } from '../../codec/rdb-error.ts';
import { type Steps, step } from '../../codec/steps.ts';
import type { AuxiliaryRecord } from '../../keyspace/auxiliary-record.ts';
import { Args } from '../../protocol/args.ts';
import { CommandError } from '../../protocol/command-error.ts';
import { ArgReader, shown } from './arg-reader.ts';
import type { Catalog } from './catalog.ts';
import type { Definition } from './schema/definition.ts';
import { parseDefinition, spellDefinition } from './schema/grammar.ts';
import * as rdb from './schema/rdb-fields.ts';
import { Schema } from './schema/schema.ts';

/** The definitions of all indexes, with their synonyms and aliases, in an RDB file or an AOF. */
export class SavedIndexes implements AuxiliaryRecord {
  readonly name = 'ft_index0';
  readonly version = rdb.WRITTEN_VERSION;
  readonly #catalog: Catalog;

  constructor(catalog: Catalog) {
    this.#catalog = catalog;
  }

  get hasData(): boolean {
    return this.#catalog.indexes.size > 0;
  }

  save(out: ModuleOutput): void {
    rdb.writeList(out, this.#catalog.indexes.values(), (index) => {
      const { schema, synonyms } = index;
      rdb.writeIndex(out, { definition: schema.definition, synonyms, aliases: this.#catalog.aliasesOf(index) });
    });
  }

  *load(input: ModuleInput): Steps<() => void> {
    const loaded: { schema: Schema; stored: rdb.StoredIndex }[] = [];
    for (let left = yield* step(() => input.count()); left > 0; left--) {
      const isKnown = input.version >= rdb.OLDEST_VERSION && input.version <= rdb.NEWEST_VERSION;
      yield () => demand(isKnown, `unknown version ${input.version} of the search indexes`);
      const stored = yield* rdb.readIndex(input);
      loaded.push({ schema: yield* step(() => checked(stored.definition)), stored });
    }
    return () => {
      for (const { schema, stored } of loaded) this.#restore(schema, stored);
    };
  }

  *rewrite(): Iterable<string[]> {
    for (const index of this.#catalog.indexes.values()) {
      const { name, schema, synonyms } = index;
      yield ['FT.CREATE', ...spellDefinition(schema.definition)];
      for (const [word, groups] of synonyms.groupsByWord)
        for (const group of groups) yield ['FT.SYNUPDATE', name, group, word];
      for (const alias of this.#catalog.aliasesOf(index)) yield ['FT.ALIASADD', alias, name];
    }
  }

  #restore(schema: Schema, { synonyms, aliases }: rdb.StoredIndex): void {
    const catalog = this.#catalog;
    const old = catalog.indexes.get(schema.definition.name);
    if (old) catalog.drop(old);
    const index = catalog.create(schema, true);
    for (const [word, groups] of synonyms.groupsByWord)
      for (const group of groups) catalog.addSynonym(index, group, word);
    for (const alias of aliases) catalog.setAlias(alias, index);
  }
}

/** A file's definition must pass the same checks as a command's. */
function checked(definition: Definition): Schema {
  try {
    return new Schema(parseDefinition(new ArgReader(Args.of(spellDefinition(definition)), 0)));
  } catch (error) {
    throw error instanceof CommandError
      ? new RdbError(`the index '${shown(definition.name)}': ${error.message}`)
      : error;
  }
}
