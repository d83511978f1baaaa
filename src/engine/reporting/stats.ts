import { Signal } from '../../keyspace/signal.ts';

/** Scripts can invent error codes without end. */
const MAX_ERROR_CODES = 128;
const MAX_CODE_CHARS = 32;

class Counters {
  connectionsReceived = 0;
  connectionsRejected = 0;
  commandsProcessed = 0;
  /** Time in commands, where a script or transaction counts once. */
  commandUs = 0;
  errorReplies = 0;
  inputBytes = 0;
  outputBytes = 0;
  reads = 0;
  writes = 0;
  /** Those of them that went through I/O threads, by the thread's number. */
  readonly threads = new Map<number, { reads: number; writes: number }>();
  queryLimitDisconnections = 0;
  outputLimitDisconnections = 0;
  replyBufferShrinks = 0;
  replyBufferExpands = 0;
  /** Those of RESTORE. */
  checkedPayloads = 0;
  /** Error replies by their code. */
  readonly errors = new Map<string, number>();
}

/** The figures that CONFIG RESETSTAT clears. */
export class Stats {
  counters = new Counters();
  /** Features clear their own figures on this. */
  readonly wasReset = new Signal();
  /** There were too many error codes to go on counting each, and these are dropped. */
  readonly errorCodesDropped = new Signal<string[]>();

  ofThread(number: number): { reads: number; writes: number } {
    const { threads } = this.counters;
    let counts = threads.get(number);
    if (!counts) {
      counts = { reads: 0, writes: 0 };
      threads.set(number, counts);
    }
    return counts;
  }

  /** The sum over all I/O threads. */
  threaded(kind: 'reads' | 'writes'): number {
    return [...this.counters.threads.values()].reduce((sum, counts) => sum + counts[kind], 0);
  }

  countError(message: string): void {
    const { errors } = this.counters;
    this.counters.errorReplies++;
    if (errors.has('ERRORSTATS_DISABLED')) return;
    const codeEnd = message.indexOf(' ');
    const code = codeEnd === -1 || codeEnd >= MAX_CODE_CHARS ? 'ERR' : message.slice(0, codeEnd);
    if (errors.size >= MAX_ERROR_CODES && !errors.has(code)) {
      this.errorCodesDropped.emit([...errors.keys()]);
      errors.clear();
      errors.set('ERRORSTATS_DISABLED', 1);
    } else {
      const count = errors.get(code);
      // A new code is copied, since a part of a string keeps the whole alive.
      errors.set(count === undefined ? [...code].join('') : code, (count ?? 0) + 1);
    }
  }

  reset(): void {
    this.counters = new Counters();
    this.wasReset.emit();
  }
}
