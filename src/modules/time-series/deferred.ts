import type { FeaturePart } from '../../engine/engine.ts';
import { addingCommands, del } from './commands/add.ts';
import { alter, createCommand } from './commands/create.ts';
import { info } from './commands/info.ts';
import { labelCommands } from './commands/many-series.ts';
import { get, nrange, nrevrange, range, revrange } from './commands/range.ts';
import { read } from './commands/read.ts';
import { createrule, deleterule } from './commands/rules.ts';
import { followPlacement } from './links.ts';
import { SeriesType } from './type.ts';

export const allSeries: FeaturePart = {
  types: [SeriesType],
  install({ commands, config, keyspace: { gate, databases } }) {
    commands.add('timeseries', [
      ...[createCommand(config), alter, ...addingCommands(config), del, createrule, deleterule],
      ...[get, range, revrange, nrange, nrevrange, read, info, ...labelCommands(gate.store.arena)],
    ]);
    gate.valuePlaced.listen((dbIndex, value, formerKey) => followPlacement(databases[dbIndex], value, formerKey));
  },
};
