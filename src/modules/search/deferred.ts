import type { FeaturePart } from '../../engine/engine.ts';
import { Catalog } from './catalog.ts';
import { aggregateCommands } from './commands/aggregate.ts';
import { configCommands } from './commands/config.ts';
import { definitionCommands } from './commands/definitions.ts';
import { infoCommand } from './commands/info.ts';
import { propagatedForms } from './commands/propagated.ts';
import { searchCommands } from './commands/search.ts';
import { spellcheckCommand } from './commands/spellcheck.ts';
import { wordCommands } from './commands/words.ts';
import { SavedIndexes } from './saved-indexes.ts';
import { suggestionCommands } from './suggestions/commands.ts';
import { SuggestionsType } from './suggestions/type.ts';

export const queryEngine: FeaturePart = {
  types: [SuggestionsType],
  install(engine) {
    const { commands, config, executor, identity, keyspace, timer } = engine;
    const catalog = new Catalog(engine);
    const parts = { catalog, config, executor, identity, timer };
    keyspace.auxiliaryRecords.push(new SavedIndexes(catalog), catalog.dictionaries);
    const [definitions, words] = [definitionCommands(parts), wordCommands(parts)];
    commands.add('search', [
      ...definitions,
      ...searchCommands(parts),
      ...aggregateCommands(parts),
      ...words,
      ...configCommands(config),
      infoCommand(parts),
      spellcheckCommand(parts),
      ...propagatedForms(catalog, [...definitions, ...words]),
    ]);
    commands.add('suggestion', suggestionCommands);
  },
};
