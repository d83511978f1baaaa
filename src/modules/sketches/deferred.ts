import type { FeaturePart } from '../../engine/engine.ts';
import { bloomQueries } from './bloom/queries.ts';
import { BloomType } from './bloom/type.ts';
import { bloomWrites } from './bloom/writes.ts';
import { countMinCommands } from './count-min/commands.ts';
import { CountMinType } from './count-min/type.ts';
import { cuckooQueries } from './cuckoo/queries.ts';
import { CuckooType } from './cuckoo/type.ts';
import { cuckooWrites } from './cuckoo/writes.ts';
import { sizeLimitOf } from './size-limit.ts';
import { tDigestQueries } from './t-digest/queries.ts';
import { TDigestType } from './t-digest/type.ts';
import { tDigestWrites } from './t-digest/writes.ts';
import { topKCommands } from './top-k/commands.ts';
import { TopKType } from './top-k/type.ts';

export function allSketches(loadedAux: () => ReadonlyMap<string, string>): FeaturePart {
  return {
    types: [BloomType, CuckooType, CountMinType, TopKType, TDigestType],
    install({ commands, config }) {
      const maxBytesFor = sizeLimitOf(config);
      commands.add('bloom', [...bloomWrites(config, maxBytesFor, loadedAux), ...bloomQueries]);
      commands.add('cuckoo', [...cuckooWrites(config, maxBytesFor), ...cuckooQueries]);
      commands.add('cms', countMinCommands(maxBytesFor));
      commands.add('topk', topKCommands(maxBytesFor));
      commands.add('tdigest', [...tDigestWrites(maxBytesFor), ...tDigestQueries]);
    },
  };
}
