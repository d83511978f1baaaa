import { setting } from '../../../engine/config/setting.ts';
import { yesNo } from '../../../engine/config/setting-types.ts';
import type { Feature } from '../../../engine/engine.ts';
import type { InfoFields } from '../../../engine/reporting/info.ts';
import { BIN_COUNT } from '../../../keyspace/key-sizes.ts';

/** In the order of their type IDs. */
const TYPE_NAMES = ['strings', 'lists', 'sets', 'zsets', 'hashes'];

const keyMemoryHistograms = setting({
  name: 'key-memory-histograms',
  summary: "Whether INFO keysizes also has histograms of collections' memory. It can be switched on only at start.",
  type: yesNo,
  default: false,
});

/** The least size in a bin, as in "0", "512" and "2K". */
function labelOf(bin: number): string {
  const power = bin - 1;
  return bin === 0 ? '0' : `${2 ** (power % 10)}${['', 'K', 'M', 'G'][Math.floor(power / 10)]}`;
}

function describe(histograms: readonly number[], typeId: number): string {
  const counts = histograms.slice(typeId * BIN_COUNT, (typeId + 1) * BIN_COUNT);
  return counts.flatMap((count, bin) => (count > 0 ? `${labelOf(bin)}=${count}` : [])).join(',');
}

export const keySizesSection: Feature = {
  settings: [keyMemoryHistograms],
  install({ config, info, keyMemory, keyspace: { databases, gate } }) {
    keyMemory.trackFor(config.of(keyMemoryHistograms), (isOn) => isOn);
    info.add('Keysizes', () => {
      const fields: InfoFields = {};
      for (const { index, keys } of databases.filter((db) => db.keys.size > 0)) {
        const { byLength, byMemory } = keys.sizes;
        const add = (histograms: readonly number[], typeId: number, unit: string): void => {
          const text = describe(histograms, typeId);
          if (text) fields[`db${index}_distrib_${TYPE_NAMES[typeId]}_${unit}`] = text;
        };
        for (const typeId of TYPE_NAMES.keys()) add(byLength, typeId, typeId === 0 ? 'sizes' : 'items');
        if (!byMemory || !gate.sizes.tracksMemory) continue;
        for (let typeId = 1; typeId < TYPE_NAMES.length; typeId++) add(byMemory, typeId, 'sizes');
      }
      return fields;
    });
  },
};
