import { humanBytes } from '../commands/server/memory-figures.ts';
import { setting } from '../engine/config/setting.ts';
import { integer, yesNo } from '../engine/config/setting-types.ts';
import type { Engine, Feature } from '../engine/engine.ts';
import type { InfoFields } from '../engine/reporting/info.ts';
import { Signal } from '../keyspace/signal.ts';
import { INT64_MAX } from '../protocol/integer.ts';
import { installCommands } from './deferred.ts';
import { Libraries } from './libraries.ts';
import { LibraryLoader } from './library-loader.ts';
import { Runner } from './runner.ts';
import { ScriptCache } from './script-cache.ts';

const busyReplyThreshold = setting({
  name: 'busy-reply-threshold',
  aliases: ['lua-time-limit'],
  summary: 'After this many milliseconds of one script, other clients get BUSY and may kill it. 0 means never.',
  type: integer(0, INT64_MAX),
  default: 5000,
});

const deprecatedApi = setting({
  name: 'lua-enable-deprecated-api',
  aliases: ['lua-enable-insecure-api'],
  summary: 'Whether scripts have getfenv, setfenv and newproxy.',
  type: yesNo,
  default: false,
  changes: 'never',
  isHidden: true,
});

/** EVAL, functions and the `redis` library. Lua is not even loaded until a script arrives. */
export class Scripting implements Feature {
  readonly settings = [busyReplyThreshold, deprecatedApi];
  /** A script with the flag `no-cluster` has started. */
  readonly standaloneScriptRan = new Signal();
  readonly deferred: Feature['deferred'] = {
    prefixes: ['eval', 'script', 'fcall', 'function'],
    load: () => ({
      install: (engine) => {
        const runner = this.#runnerFor(engine);
        this.#cache = new ScriptCache(runner);
        installCommands(engine, runner, this.#cache, this.libraries);
      },
    }),
  };
  /** For persistence to save and load. It is there once the feature is installed. */
  libraries!: Libraries;
  #runner: Runner | undefined;
  #cache: ScriptCache | undefined;

  install(engine: Engine): void {
    const { heap, info, log, stats } = engine;
    this.libraries = new Libraries(() => new LibraryLoader(this.#runnerFor(engine), log), heap);
    info.add('Memory', () => memoryFields(this.#cache, this.libraries));
    info.add('Stats', () => ({ evicted_scripts: this.#cache?.evictedCount ?? 0 }));
    stats.wasReset.listen(() => {
      if (this.#cache) this.#cache.evictedCount = 0;
    });
  }

  #runnerFor(engine: Engine): Runner {
    if (!this.#runner) {
      const { commands, config, createClient, dispatcher, effects, executor, guards, heap, log, timer } = engine;
      const parts = { commands, createClient, dispatcher, effects, executor, guards, heap, log, timer };
      this.#runner = new Runner({ ...parts, standaloneScriptRan: this.standaloneScriptRan });
      config.of(deprecatedApi).bind(this.#runner, 'hasDeprecatedApi');
      config.of(busyReplyThreshold).bind(this.#runner, 'busyThresholdMs');
    }
    return this.#runner;
  }
}

/** Lua's values share the JavaScript heap with the server's, so these count the sources that are kept. */
function memoryFields(cache: ScriptCache | undefined, libraries: Libraries): InfoFields {
  const scriptBytes = cache?.sourceBytes ?? 0;
  const totalBytes = scriptBytes + libraries.sourceBytes;
  return {
    used_memory_lua: scriptBytes,
    used_memory_vm_eval: scriptBytes,
    used_memory_lua_human: humanBytes(scriptBytes),
    used_memory_scripts_eval: scriptBytes,
    number_of_cached_scripts: cache?.bySha.size ?? 0,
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
