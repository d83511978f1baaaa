import type { Guard } from '../engine/dispatch/guards.ts';
import type { Engine } from '../engine/engine.ts';
import { toByteString } from '../protocol/bytes.ts';
import { save, stopWritesOnBgsaveError } from './settings.ts';
import type { Storage } from './storage.ts';

const SAVE_FAILED =
  "MISCONF Redis is configured to save RDB snapshots, but it's currently unable to persist to disk. Commands that may modify the data set are disabled, because this instance is configured to report errors during writes if RDB snapshotting fails (stop-writes-on-bgsave-error option). Please check the Redis logs for details about the RDB error.";

function describeAofError(cause: string | undefined): string | undefined {
  return cause && `MISCONF Errors writing to the AOF file: ${toByteString(cause)}`;
}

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
  let fault: string | undefined;
  const update = (): void => {
    const [wasRefusing, wasFaulty] = [refusal !== undefined, fault !== undefined];
    const hasSaveFailed = saver.record.status === 'err' && stopsWrites.value && saver.hasSavePoints;
    fault = hasSaveFailed ? SAVE_FAILED : describeAofError(aof.fault);
    // A gap is no fault that stops a replica, which acknowledges to no client.
    refusal = describeAofError(aof.gap) ?? fault;
    if (wasRefusing !== (refusal !== undefined)) guards.toggle('disk', guard, !wasRefusing);
    if (wasFaulty !== (fault !== undefined)) faultChanged.emit(fault);
  };
  aof.changed.listen(update);
  saver.ended.listen(update);
  stopsWrites.onChange(update);
  config.of(save).onChange(update);
}
