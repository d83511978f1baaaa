import type { DebugSpec } from '../engine/dispatch/debug-table.ts';
import type { Engine } from '../engine/engine.ts';
import { DebugRequests } from './debug-requests.ts';
import { evalCommands } from './eval.ts';
import { fcallCommand } from './fcall.ts';
import { functionCommands, functionContainer } from './function-commands.ts';
import { functionReports } from './function-reports.ts';
import { functionTransfer } from './function-transfer.ts';
import type { Libraries } from './libraries.ts';
import type { Runner } from './runner.ts';
import type { ScriptCache } from './script-cache.ts';
import { killCommand, scriptCommands } from './script-commands.ts';

export function installCommands(engine: Engine, runner: Runner, cache: ScriptCache, libraries: Libraries): void {
  const { commands, config, connections, debug, keyspace } = engine;
  const debugRequests = new DebugRequests();
  connections.clientReset.listen(debugRequests.forget);
  commands.add('scripting', [
    ...[false, true].flatMap((isReadOnly) => [
      ...evalCommands(runner, cache, debugRequests, isReadOnly),
      fcallCommand(runner, libraries, isReadOnly),
    ]),
    ...scriptCommands(runner, cache),
    debugRequests.command,
    functionContainer,
    ...functionCommands(libraries, keyspace.gate),
    ...functionTransfer(libraries, keyspace.gate, () => config.byName.get('rdbcompression')?.value !== false),
    ...functionReports(runner, libraries),
    killCommand(runner, 'FUNCTION', '7.0.0'),
  ]);
  debug.add(allowAnyCommand(runner));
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
