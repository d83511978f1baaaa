import { humanBytes } from '../commands/server/memory-figures.ts';
import { setting } from '../engine/config/setting.ts';
import { integer } from '../engine/config/setting-types.ts';
import type { DebugSpec } from '../engine/dispatch/debug-table.ts';
import type { Engine, Feature } from '../engine/engine.ts';
import type { InfoFields } from '../engine/reporting/info.ts';
import { INT64_MAX } from '../protocol/integer.ts';
import { DebugRequests } from './debug-requests.ts';
import { evalCommands } from './eval.ts';
import { fcallCommand } from './fcall.ts';
import { functionCommands, functionContainer } from './function-commands.ts';
import { functionReports } from './function-reports.ts';
import { functionTransfer } from './function-transfer.ts';
import { Libraries } from './libraries.ts';
import { LibraryLoader } from './library-loader.ts';
import { Runner } from './runner.ts';
import { ScriptCache } from './script-cache.ts';
import { killCommand, scriptCommands } from './script-commands.ts';

const busyReplyThreshold = setting({
  name: 'busy-reply-threshold',
  aliases: ['lua-time-limit'],
  summary: 'After this many milliseconds of one script, other clients get BUSY and may kill it. 0 means never.',
  type: integer(0, INT64_MAX),
  default: 5000,
});

/** EVAL, functions and the `redis` library. No Lua state is made until a script arrives. */
export class Scripting implements Feature {
  readonly settings = [busyReplyThreshold];
  /** For persistence to save and load. It is there once the feature is installed. */
  libraries!: Libraries;

  install(engine: Engine): void {
    const { commands, config, createClient, debug, dispatcher, effects, executor, guards, info, log, stats, timer } =
      engine;
    const runner = new Runner({
      commands,
      createClient,
      dispatcher,
      effects,
      executor,
      guards,
      heap: engine.heap,
      log,
      timer,
    });
    const cache = new ScriptCache(runner);
    const libraries = new Libraries(() => new LibraryLoader(runner, log), engine.heap);
    const debugRequests = new DebugRequests();
    this.libraries = libraries;
    engine.connections.clientReset.listen(debugRequests.forget);
    config.of(busyReplyThreshold).bind(runner, 'busyThresholdMs');
    commands.add('scripting', [
      ...[false, true].flatMap((isReadOnly) => [
        ...evalCommands(runner, cache, debugRequests, isReadOnly),
        fcallCommand(runner, libraries, isReadOnly),
      ]),
      ...scriptCommands(runner, cache),
      debugRequests.command,
      functionContainer,
      ...functionCommands(libraries, engine.keyspace.gate),
      ...functionTransfer(libraries, engine.keyspace.gate, () => config.byName.get('rdbcompression')?.value !== false),
      ...functionReports(runner, libraries),
      killCommand(runner, 'FUNCTION', '7.0.0'),
    ]);
    debug.add(allowAnyCommand(runner));
    info.add('Memory', () => memoryFields(cache, libraries));
    info.add('Stats', () => ({ evicted_scripts: cache.evictedCount }));
    stats.wasReset.listen(() => {
      cache.evictedCount = 0;
    });
  }
}

function allowAnyCommand(runner: Runner): DebugSpec {
  return {
    name: 'set-disable-deny-scripts',
    summary: 'Let scripts call the commands that are normally denied to them.',
    syntax: '0 | 1',
    arity: 3,
    run({ args, reply }) {
      runner.scriptClient.allowsAnyCommand = args.integer(2) !== 0;
      reply.ok();
    },
  };
}

/** Lua's values share the JavaScript heap with the server's, so these count the sources that are kept. */
function memoryFields(cache: ScriptCache, libraries: Libraries): InfoFields {
  const totalBytes = cache.sourceBytes + libraries.sourceBytes;
  return {
    used_memory_lua: cache.sourceBytes,
    used_memory_vm_eval: cache.sourceBytes,
    used_memory_lua_human: humanBytes(cache.sourceBytes),
    used_memory_scripts_eval: cache.sourceBytes,
    number_of_cached_scripts: cache.bySha.size,
    number_of_functions: libraries.functions.size,
    number_of_libraries: libraries.byName.size,
    used_memory_vm_functions: libraries.sourceBytes,
    used_memory_vm_total: totalBytes,
    used_memory_vm_total_human: humanBytes(totalBytes),
    used_memory_functions: libraries.sourceBytes,
    used_memory_scripts: totalBytes,
    used_memory_scripts_human: humanBytes(totalBytes),
  };
}
