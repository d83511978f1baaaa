import { maxclients } from '../../engine/config/core-settings.ts';
import { ConfigError } from '../../engine/config/setting-types.ts';
import type { Engine } from '../../engine/engine.ts';
import { ioThreads } from '../../platform/io-threads/settings.ts';
import { ProcessLimits } from '../../platform/process-limits.ts';

/** For Node itself, the listeners, the data files, and clients that are being turned away. */
const RESERVED_FILES = 96;
/** For the event loop of each I/O thread. */
const FILES_PER_THREAD = 8;

/** Keeps `maxclients` so far below the limit on open files that the server can still save when it is full. */
export function fitClientsToOpenFiles({ config, log }: Pick<Engine, 'config' | 'log'>): void {
  const { openFiles } = new ProcessLimits();
  const reserved = RESERVED_FILES + (config.of(ioThreads).value - 1) * FILES_PER_THREAD;
  const most = Math.max(1, openFiles - reserved);
  const setting = config.of(maxclients);
  if (setting.value > most) {
    log(
      'warning',
      `maxclients has been reduced from ${setting.value} to ${most}, since the process may open only ${openFiles} files. If you need more, increase 'ulimit -n'.`,
    );
    setting.value = most;
    for (const _ of setting.apply());
  }
  setting.onChange((count) => {
    if (count > most)
      throw new ConfigError(
        `The operating system is not able to handle the specified number of clients, try with ${most}`,
      );
  });
}
