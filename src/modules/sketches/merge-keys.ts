import type { CommandSpec } from '../../engine/dispatch/command.ts';
import { countedKeys, firstKey, type KeyFlag, keysBySpecs } from '../../engine/dispatch/key-spec.ts';

/** The keys of `destination numkeys key [key ...]`. The destination is opened first, so it counts even if the rest is malformed. */
export function mergeKeys(...flags: KeyFlag[]): Pick<CommandSpec, 'keys' | 'findKeys'> {
  const keys = [firstKey(...flags), countedKeys(2, 'RO', 'access')];
  return { keys, findKeys: (args) => keysBySpecs(keys, args) ?? [{ index: 1, flags }] };
}
