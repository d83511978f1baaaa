import type { SettingSpec } from '../../../engine/config/setting.ts';
import type { Engine, Feature } from '../../../engine/engine.ts';
import { CommandLog } from './command-log.ts';
import { type CommandLogs, logCommands } from './deferred.ts';
import * as settings from './settings.ts';

/** Records the commands that are slow, or whose request or reply is large. */
export class CommandLogging implements Feature {
  readonly settings = Object.values(settings);
  readonly deferred: Feature['deferred'] = {
    prefixes: ['slowlog', 'commandlog'],
    load: () => ({ install: ({ commands }) => commands.add('server', logCommands(this.#logs)) }),
  };
  #logs!: CommandLogs;

  install(engine: Engine): void {
    const { config, executor } = engine;
    const logs = {
      slow: new CommandLog(engine, settings.slowMaxLen),
      'large-request': new CommandLog(engine, settings.requestMaxLen),
      'large-reply': new CommandLog(engine, settings.replyMaxLen),
    };
    this.#logs = logs;
    const follow = (spec: SettingSpec<number>, threshold: 'slowUs' | 'largeRequestBytes' | 'largeReplyBytes'): void =>
      config.of(spec).follow((value) => {
        executor[threshold] = value < 0 ? Number.POSITIVE_INFINITY : value;
      });
    follow(settings.slowerThan, 'slowUs');
    follow(settings.requestLargerThan, 'largeRequestBytes');
    follow(settings.replyLargerThan, 'largeReplyBytes');

    recordSlowCommands(engine, logs.slow);
    executor.finishedLarge.listen((client, command, args, replyBytes) => {
      // What a script sends and receives never crosses the network.
      if (client.kind === 'script') return;
      const { wireLength } = args;
      if (wireLength >= executor.largeRequestBytes) logs['large-request'].add(client, command, args, wireLength);
      if (replyBytes >= executor.largeReplyBytes) logs['large-reply'].add(client, command, args, replyBytes);
    });
  }
}

function recordSlowCommands({ executor, info, stats }: Engine, log: CommandLog): void {
  let totals = { count: 0, sumUs: 0, maxUs: 0 };
  executor.finishedSlowly.listen((client, command, args, durationUs) => {
    if (!log.add(client, command, args, durationUs)) return;
    totals.count++;
    totals.sumUs += durationUs;
    totals.maxUs = Math.max(totals.maxUs, durationUs);
  });
  stats.wasReset.listen(() => {
    totals = { count: 0, sumUs: 0, maxUs: 0 };
  });
  info.add('Stats', () => ({
    slowlog_commands_count: totals.count,
    slowlog_commands_time_ms_max: (totals.maxUs / 1000).toFixed(2),
    slowlog_commands_time_ms_sum: (totals.sumUs / 1000).toFixed(2),
  }));
}
