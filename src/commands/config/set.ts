import type { Config } from '../../engine/config/config.ts';
import type { Setting } from '../../engine/config/setting.ts';
import { ConfigError } from '../../engine/config/setting-types.ts';
import type { Call } from '../../engine/dispatch/call.ts';
import { type CommandSpec, command, type Hold } from '../../engine/dispatch/command.ts';
import type { Log } from '../../engine/host.ts';
import type { Lifecycle } from '../../engine/lifecycle.ts';
import { CommandError, SYNTAX_ERROR } from '../../protocol/command-error.ts';
import { allows, enableProtectedConfigs } from './protection.ts';

interface Request {
  readonly name: string;
  readonly setting: Setting;
  readonly text: string;
}

interface Change extends Request {
  readonly value: unknown;
  readonly oldValue: unknown;
}

export function configSet(config: Config, lifecycle: Lifecycle, log: Log): CommandSpec {
  return command({
    name: 'config|set',
    summary: 'Change settings: all of them, or none if one is refused.',
    syntax: 'parameter value [parameter value ...]',
    since: '2.0.0',
    arity: -4,
    flags: ['admin', 'noscript', 'loading', 'stale'],
    tips: ['request_policy:all_nodes', 'response_policy:all_succeeded'],
    isSecret: (args, index) => index > 2 && index % 2 === 1 && config.isSecret(args.text(index - 1)),
    *run(call) {
      const requests = readRequests(config, call);
      if (lifecycle.isLoading && requests.some(({ setting }) => setting.spec.isFixedWhileLoading))
        throw new CommandError('LOADING Redis is loading the dataset in memory');
      const changes = requests.map(toChange);
      yield* applyAll(changes.filter(needsApplying), log);
      for (const { setting } of changes) setting.isSet = true;
      call.reply.ok();
    },
  });
}

function failure(name: string, cause: string): CommandError {
  return new CommandError(`ERR CONFIG SET failed (possibly related to argument '${name}') - ${cause}`);
}

function readRequests(config: Config, { args, client }: Call): Request[] {
  if (args.count % 2 !== 0) throw SYNTAX_ERROR;
  const requests: Request[] = [];
  for (let i = 2; i < args.count; i += 2) {
    const name = args.text(i);
    const setting = config.byName.get(name.toLowerCase());
    if (!setting) throw new CommandError(`ERR Unknown option or number of arguments for CONFIG SET - '${name}'`);
    const { changes } = setting.spec;
    if (changes === 'never') throw failure(name, "can't set immutable config");
    if (changes === 'protected' && !allows(config.of(enableProtectedConfigs).value, client))
      throw failure(name, "can't set protected config");
    if (requests.some((request) => request.setting === setting)) throw failure(name, 'duplicate parameter');
    requests.push({ name: name.toLowerCase(), setting, text: args.text(i + 1) });
  }
  return requests;
}

function toChange(request: Request): Change {
  const { name, setting, text } = request;
  try {
    const words = setting.spec.type.isMultiWord ? text.split(' ') : [text];
    return { ...request, value: setting.parse(words), oldValue: setting.value };
  } catch (error) {
    throw error instanceof ConfigError ? failure(name, error.message) : error;
  }
}

function needsApplying({ setting, value }: Change): boolean {
  return setting.spec.isVolatile || setting.spec.type.format(value) !== setting.format();
}

/** All values are in place before any is put to use, so a key and its certificate can change together. */
function* applyAll(changes: readonly Change[], log: Log): Hold {
  for (const { setting, value } of changes) setting.value = value;
  const done = new Set();
  for (const { name, setting } of changes) {
    try {
      yield* setting.apply(done);
    } catch (error) {
      yield* rollBack(changes, log);
      throw error instanceof ConfigError ? failure(name, error.message) : error;
    }
  }
}

function* rollBack(changes: readonly Change[], log: Log): Hold {
  for (const { setting, oldValue } of changes) setting.value = oldValue;
  const done = new Set();
  for (const { name, setting } of changes) {
    try {
      yield* setting.apply(done);
    } catch (error) {
      log('warning', `Failed to restore ${name} after a failed CONFIG SET: ${(error as Error).message}`);
    }
  }
}
