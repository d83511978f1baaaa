import type { Client } from '../../engine/client.ts';
import { type SettingSpec, setting } from '../../engine/config/setting.ts';
import { oneOf } from '../../engine/config/setting-types.ts';
import type { Feature } from '../../engine/engine.ts';
import type { Guard } from '../../engine/guards.ts';

type Allowance = 'no' | 'yes' | 'local';

function allowance(name: string, what: string): SettingSpec<Allowance> {
  const summary = `Whether clients, or only those on this machine, may ${what}.`;
  return setting({ name, summary, type: oneOf('no', 'yes', 'local'), default: 'no', changes: 'never' });
}

export const enableProtectedConfigs = allowance('enable-protected-configs', 'change where files are written');
const enableDebugCommand = allowance('enable-debug-command', 'use DEBUG');
const enableModuleCommand = allowance('enable-module-command', 'try to load and unload modules');

export function allows(allowed: Allowance, client: Client): boolean {
  return allowed === 'yes' || (allowed === 'local' && client.connection?.transport.isLocal === true);
}

/** Keeps DEBUG and the loading of modules from clients, unless the configuration allows them. */
export const protection: Feature = {
  settings: [enableProtectedConfigs, enableDebugCommand, enableModuleCommand],
  install({ config, commands, guards }) {
    const debug = commands.named('debug');
    const module = commands.named('module');
    const refusal = (client: Client, name: string, spec: SettingSpec<Allowance>): string | undefined =>
      allows(config.of(spec).value, client) || client.mustBeObeyed
        ? undefined
        : `ERR ${name} command not allowed. If the ${spec.name} option is set to "local", you can run it from a local connection, otherwise you need to set this option in the configuration file, and then restart the server.`;
    const guard: Guard = (client, command) => {
      if (command === debug) return refusal(client, 'DEBUG', enableDebugCommand);
      const changesModules = command.parent === module && command.has('no_async_loading');
      return changesModules ? refusal(client, 'MODULE', enableModuleCommand) : undefined;
    };
    guards.toggle('protection', guard, true);
  },
};
