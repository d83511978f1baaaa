import { followRate } from '../commands/server/info/rate.ts';
import type { Engine } from '../engine/engine.ts';
import type { InfoFields } from '../engine/reporting/info.ts';

/** Replication's part of INFO Stats. */
export class SyncCounters {
  fullSyncs = 0;
  partialSyncs = 0;
  refusedPartialSyncs = 0;
  inputBytes = 0;
  outputBytes = 0;
  unexpectedErrors = 0;
  readonly fields: () => InfoFields;

  constructor(parts: Pick<Engine, 'background' | 'stats' | 'timer'>) {
    const inputRate = followRate(parts, () => this.inputBytes);
    const outputRate = followRate(parts, () => this.outputBytes);
    parts.stats.wasReset.listen(() => {
      this.fullSyncs = this.partialSyncs = this.refusedPartialSyncs = 0;
      this.inputBytes = this.outputBytes = this.unexpectedErrors = 0;
    });
    this.fields = () => ({
      total_net_repl_input_bytes: this.inputBytes,
      total_net_repl_output_bytes: this.outputBytes,
      instantaneous_input_repl_kbps: (inputRate.mean / 1024).toFixed(2),
      instantaneous_output_repl_kbps: (outputRate.mean / 1024).toFixed(2),
      sync_full: this.fullSyncs,
      sync_partial_ok: this.partialSyncs,
      sync_partial_err: this.refusedPartialSyncs,
      unexpected_error_replies: this.unexpectedErrors,
    });
  }
}
