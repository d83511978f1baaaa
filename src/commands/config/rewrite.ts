import type { Config } from '../../engine/config/config.ts';
import { rewriteConfig } from '../../engine/config/rewrite.ts';
import { command } from '../../engine/dispatch/command.ts';
import type { Feature } from '../../engine/engine.ts';
import type { TextFiles } from '../../engine/host.ts';
import { CommandError } from '../../protocol/command-error.ts';
import type { Reply } from '../../protocol/reply.ts';

/** A file that was deleted meanwhile is written anew. */
function readIfThere(files: TextFiles, path: string): string {
  try {
    return files.read(path);
  } catch (error) {
    if (((error as Error).cause as { code?: string } | undefined)?.code === 'ENOENT') return '';
    throw error;
  }
}

export function rewriteConfigFile(files: TextFiles, config: Config, path: string, writesDefaults = false): void {
  files.replace(path, rewriteConfig(config, readIfThere(files, path), writesDefaults));
}

export function configRewriting(files: TextFiles): Feature {
  return {
    install({ commands, config, debug, log }) {
      const rewrite = (reply: Reply, writesDefaults: boolean): void => {
        const { file } = config;
        if (file === undefined) throw new CommandError('ERR The server is running without a config file');
        try {
          rewriteConfigFile(files, config, file, writesDefaults);
        } catch (error) {
          log('warning', `CONFIG REWRITE failed: ${(error as Error).message}`);
          throw new CommandError(`ERR Rewriting config file: ${(error as Error).message}`);
        }
        log('notice', 'CONFIG REWRITE executed with success.');
        reply.ok();
      };

      commands.add('server', [
        command({
          name: 'config|rewrite',
          summary: 'Make the config file say what the settings are now, keeping its comments and order.',
          since: '2.8.0',
          arity: 2,
          flags: ['admin', 'noscript', 'loading', 'stale'],
          tips: ['request_policy:all_nodes', 'response_policy:all_succeeded'],
          run: ({ reply }) => rewrite(reply, false),
        }),
      ]);
      debug.add({
        name: 'config-rewrite-force-all',
        summary: 'Like CONFIG REWRITE, but also write the settings that have their default.',
        arity: 2,
        run: ({ reply }) => rewrite(reply, true),
      });
    },
  };
}
