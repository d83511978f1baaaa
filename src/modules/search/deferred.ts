import type { FeaturePart } from '../../engine/engine.ts';
import { Catalog } from './catalog.ts';
import { aggregateCommands } from './commands/aggregate.ts';
import { configCommands } from './commands/config.ts';
import { definitionCommands } from './commands/definitions.ts';
import { infoCommand } from './commands/info.ts';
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
    commands.add('search', [
      ...definitionCommands(parts),
      ...searchCommands(parts),
      ...aggregateCommands(parts),
      ...wordCommands(parts),
      ...configCommands(config),
      infoCommand(parts),
      spellcheckCommand(parts),
    ]);
    commands.add('suggestion', suggestionCommands);
  },
};
