import type { Client } from '../../engine/clients/client.ts';
import { type SettingSpec, setting } from '../../engine/config/setting.ts';
import { oneOf } from '../../engine/config/setting-types.ts';
import type { Command } from '../../engine/dispatch/command.ts';
import type { Feature } from '../../engine/engine.ts';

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
  install({ config, commands }) {
    const protect = (command: Command | undefined, name: string, spec: SettingSpec<Allowance>): void => {
      const refusal = `ERR ${name} command not allowed. If the ${spec.name} option is set to "local", you can run it from a local connection, otherwise you need to set this option in the configuration file, and then restart the server.`;
      if (command)
        command.protection = (client) =>
          allows(config.of(spec).value, client) || client.mustBeObeyed ? undefined : refusal;
    };
    protect(commands.named('debug'), 'DEBUG', enableDebugCommand);
    for (const subcommand of commands.named('module')?.subcommands ?? [])
      if (subcommand.has('no_async_loading')) protect(subcommand, 'MODULE', enableModuleCommand);
  },
};
