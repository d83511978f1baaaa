import type { Feature } from '../../../engine/engine.ts';
import { quote } from '../../../protocol/words.ts';
import { reportTurns } from './event-loop.ts';
import { followRate } from './rate.ts';

export const statsSections: Feature = {
  install(engine) {
    const { info, log, stats } = engine;
    const { gate } = engine.keyspace;
    const commandRate = followRate(engine, () => stats.counters.commandsProcessed);
    const inputRate = followRate(engine, () => stats.counters.inputBytes);
    const outputRate = followRate(engine, () => stats.counters.outputBytes);

    info.add('Stats', () => {
      const { counters } = stats;
      return {
        total_connections_received: counters.connectionsReceived,
        total_commands_processed: counters.commandsProcessed,
        instantaneous_ops_per_sec: Math.floor(commandRate.mean),
        total_net_input_bytes: counters.inputBytes,
        total_net_output_bytes: counters.outputBytes,
        instantaneous_input_kbps: (inputRate.mean / 1024).toFixed(2),
        instantaneous_output_kbps: (outputRate.mean / 1024).toFixed(2),
        rejected_connections: counters.connectionsRejected,
        keyspace_hits: gate.stats.hits,
        keyspace_misses: gate.stats.misses,
        total_error_replies: counters.errorReplies,
        total_reads_processed: counters.reads,
        total_writes_processed: counters.writes,
        io_threaded_reads_processed: stats.threaded('reads'),
        io_threaded_writes_processed: stats.threaded('writes'),
        client_query_buffer_limit_disconnections: counters.queryLimitDisconnections,
        client_output_buffer_limit_disconnections: counters.outputLimitDisconnections,
        reply_buffer_shrinks: counters.replyBufferShrinks,
        reply_buffer_expands: counters.replyBufferExpands,
      };
    });

    reportTurns(engine);

    stats.errorCodesDropped.listen((codes) => {
      log('warning', `Errorstats stopped adding new errors after ${codes.length} codes, until CONFIG RESETSTAT.`);
      log('warning', `Current errors code list: ${codes.map(quote).join(', ')}`);
    });
    info.add('Errorstats', () => {
      const errors = [...stats.counters.errors].sort(([a], [b]) => (a < b ? -1 : 1));
      // A script chooses its error's code, which must not pose as a section or a value.
      return Object.fromEntries(
        errors.map(([code, count]) => [`errorstat_${code.replace(/[#:]/g, '_')}`, `count=${count}`]),
      );
    });
  },
};
