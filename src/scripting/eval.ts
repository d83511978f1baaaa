import type { Call } from '../engine/dispatch/call.ts';
import { type CommandSpec, command, type Hold } from '../engine/dispatch/command.ts';
import { countedKeys } from '../engine/dispatch/key-spec.ts';
import type { Args } from '../protocol/args.ts';
import { CommandError } from '../protocol/command-error.ts';
import type { CachedScript } from './cached-script.ts';
import type { DebugRequests } from './debug-requests.ts';
import type { Runner } from './runner.ts';
import { readKeyCount } from './script-arguments.ts';
import { type ScriptCache, SHA_CHARS } from './script-cache.ts';
import { RunFlags, readShebang, type ScriptFlags } from './script-flags.ts';

const NO_SCRIPT = new CommandError('NOSCRIPT No matching script. Please use EVAL.');

/** What EVAL, EVALSHA, FCALL and their read-only forms have in common. */
export function runningCommand(
  name: string,
  isReadOnly: boolean,
  scriptFlags: (args: Args) => ScriptFlags,
): Pick<CommandSpec, 'name' | 'arity' | 'flags' | 'flagsFor' | 'keys'> {
  const flags = new RunFlags(isReadOnly);
  return {
    name: isReadOnly ? `${name}_ro` : name,
    arity: -3,
    flags: flags.declared,
    flagsFor: (args) => flags.of(scriptFlags(args)),
    keys: isReadOnly ? countedKeys(2, 'RO', 'access') : countedKeys(2, 'RW', 'access', 'update'),
  };
}

export function evalCommands(
  runner: Runner,
  cache: ScriptCache,
  debugRequests: DebugRequests,
  isReadOnly: boolean,
): CommandSpec[] {
  const since = isReadOnly ? '7.0.0' : '2.6.0';
  const what = isReadOnly ? 'a read-only Lua script' : 'a Lua script';

  function evaluate(call: Call, script: CachedScript, keyCount: number): Hold | undefined {
    if (debugRequests.refuses(call)) return undefined;
    cache.touch(script);
    return runner.run(call, script, isReadOnly, keyCount);
  }

  return [
    command({
      ...runningCommand('eval', isReadOnly, declaredFlags),
      summary: `Run ${what}.`,
      syntax: 'script numkeys [key [key ...]] [arg [arg ...]]',
      since,
      run(call) {
        const keyCount = readKeyCount(call.args);
        return evaluate(call, cache.add(call.args.text(1), true), keyCount);
      },
    }),
    command({
      ...runningCommand('evalsha', isReadOnly, (args) => cache.find(args.at(1))?.flags),
      summary: `Run ${what} from the cache, by its SHA-1.`,
      syntax: 'sha1 numkeys [key [key ...]] [arg [arg ...]]',
      since,
      run(call) {
        if (call.args.lengthAt(1) !== SHA_CHARS) throw NO_SCRIPT;
        const keyCount = readKeyCount(call.args);
        const script = cache.find(call.args.at(1));
        if (!script) throw NO_SCRIPT;
        return evaluate(call, script, keyCount);
      },
    }),
  ];
}

/** A bad shebang is reported when the command runs. */
function declaredFlags(args: Args): ScriptFlags {
  if (args.lengthAt(1) < 2 || args.at(1).byteAt(0) !== '#'.charCodeAt(0)) return undefined;
  try {
    return readShebang(args.text(1));
  } catch (error) {
    if (error instanceof CommandError) return undefined;
    throw error;
  }
}
