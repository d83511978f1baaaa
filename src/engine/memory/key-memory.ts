import type { KeySizes } from '../../keyspace/key-sizes.ts';
import type { Setting } from '../config/setting.ts';
import { ConfigError } from '../config/setting-types.ts';

/** Has each key's memory tracked for as long as some setting needs that. */
export class KeyMemory {
  readonly #sizes: KeySizes;
  readonly #needs: (() => boolean)[] = [];

  constructor(sizes: KeySizes) {
    this.#sizes = sizes;
  }

  /** Call at start-up. Later the tracking can stop, but not start, since it would have missed the keys so far. */
  trackFor<T>(setting: Setting<T>, needsTracking: (value: T) => boolean): void {
    const sizes = this.#sizes;
    this.#needs.push(() => needsTracking(setting.value));
    sizes.tracksMemory ||= needsTracking(setting.value);
    setting.onChange((value) => {
      if (needsTracking(value) && !sizes.tracksMemory)
        throw new ConfigError('memory tracking cannot be enabled at runtime');
      sizes.tracksMemory &&= this.#needs.some((isNeeded) => isNeeded());
    });
  }
}
