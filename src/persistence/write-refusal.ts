import type { Guard } from '../engine/dispatch/guards.ts';
import type { Engine } from '../engine/engine.ts';
import { save, stopWritesOnBgsaveError } from './settings.ts';
import type { Storage } from './storage.ts';

const SAVE_FAILED =
  "MISCONF Redis is configured to save RDB snapshots, but it's currently unable to persist to disk. Commands that may modify the data set are disabled, because this instance is configured to report errors during writes if RDB snapshotting fails (stop-writes-on-bgsave-error option). Please check the Redis logs for details about the RDB error.";

/** Answers writes with MISCONF while the disk fails. PING gets it too, so that health checks notice. */
export function refuseWritesOnFaults(
  { config, guards }: Pick<Engine, 'config' | 'guards'>,
  { aof, saver, faultChanged }: Storage,
): void {
  let refusal: string | undefined;
  const guard: Guard = (client, command) => {
    if (client.mustBeObeyed) return undefined;
    if (command.name === 'ping' && client.kind !== 'script') return refusal;
    return client.wouldRun(command, ({ isWrite }) => isWrite) ? refusal : undefined;
  };
  const stopsWrites = config.of(stopWritesOnBgsaveError);
  const update = (): void => {
    const wasRefusing = refusal !== undefined;
    if (saver.record.status === 'err' && stopsWrites.value && saver.hasSavePoints) refusal = SAVE_FAILED;
    else refusal = aof.fault === undefined ? undefined : `MISCONF Errors writing to the AOF file: ${aof.fault}`;
    if (wasRefusing !== (refusal !== undefined)) {
      guards.toggle('disk', guard, !wasRefusing);
      faultChanged.emit(refusal);
    }
  };
  aof.changed.listen(update);
  saver.ended.listen(update);
  stopsWrites.onChange(update);
  config.of(save).onChange(update);
}
