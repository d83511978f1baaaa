import type { Client } from '../engine/clients/client.ts';
import type { Guard } from '../engine/dispatch/guards.ts';
import type { Engine } from '../engine/engine.ts';
import type { Storage } from '../persistence/storage.ts';
import type { SyncCounters } from './counters.ts';
import type { Upstream } from './replica/upstream.ts';
import { propagationErrorBehavior, replicaIgnoreDiskWriteErrors, replicaReadOnly } from './settings.ts';

export interface ErrorParts extends Pick<Engine, 'config' | 'errorReplied' | 'log' | 'timer'> {
  readonly counters: SyncCounters;
  readonly upstream: Upstream;
}

export interface DiskFaultParts extends Pick<Engine, 'config' | 'guards' | 'log' | 'timer'> {
  readonly storage: Storage | undefined;
}

const LOG_PERIOD_MS = 10_000;
const MAX_REASON_CHARS = 160;

/** One line for INFO and /health, without the keys and values that an error may quote. */
function describeFailure({ command }: Client, message: string): string {
  const error = message.slice(0, MAX_REASON_CHARS).replace(/^ERR /, '');
  const reason = command
    ? `'${command.name}' failed: ${error.replace(/ '.*/s, '')}`
    : error.replace(/, with args.*/s, '');
  return reason.replace(/[^ -~]/g, '?');
}

/** A command that worked where it came from and fails here means that the two sets of data may have come apart. */
export function watchPropagationErrors({ config, counters, errorReplied, log, timer, upstream }: ErrorParts): void {
  errorReplied.listen((client: Client, message: string) => {
    const { kind } = client;
    if (kind === 'normal' || kind === 'script') return;
    counters.unexpectedErrors++;
    const failure = `'${message.replace(/^ERR /, '')}' after processing the command '${client.command?.name ?? '<unknown>'}'`;
    // The AOF's loader reports its own.
    if (kind !== 'loader')
      log(
        'warning',
        `== CRITICAL == This ${kind === 'master' ? 'replica' : 'master'} is sending an error to its ${kind}: ${failure}`,
      );
    if (kind === 'master') upstream.diverge(describeFailure(client, message));

    const behavior = config.of(propagationErrorBehavior).value;
    // On a writable replica, its own clients' keys are an innocent cause.
    const isMirror = kind === 'master' && config.of(replicaReadOnly).value;
    if (!(isMirror && behavior !== 'ignore') && !(kind === 'loader' && behavior === 'panic')) return;
    client.connection?.end();
    timer.soon(() => {
      throw new Error(`A propagated command failed with ${failure}, and propagation-error-behavior is ${behavior}`);
    });
  });
}

/** A replica cannot refuse a write, so while its disk fails it stops, unless it is told to go on in memory. */
export function watchDiskFaults({ config, guards, log, storage, timer }: DiskFaultParts): void {
  let loggedMs = Number.NEGATIVE_INFINITY;
  const guard: Guard = (client, command) => {
    if (client.kind !== 'master' || !command.isWrite) return undefined;
    if (!config.of(replicaIgnoreDiskWriteErrors).value) throw new Error('Replica was unable to write command to disk.');
    if (timer.nowMs() - loggedMs < LOG_PERIOD_MS) return undefined;
    loggedMs = timer.nowMs();
    log('warning', 'Replica is applying a command even though it is unable to write to disk.');
    return undefined;
  };
  storage?.faultChanged.listen((fault) => guards.toggle('disk', guard, fault !== undefined));
}
