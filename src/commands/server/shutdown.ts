import type { Client } from '../../engine/clients/client.ts';
import { INT32_MAX } from '../../engine/config/core-settings.ts';
import { type SettingSpec, setting } from '../../engine/config/setting.ts';
import { ConfigError, integer, type SettingType } from '../../engine/config/setting-types.ts';
import type { Call } from '../../engine/dispatch/call.ts';
import { command } from '../../engine/dispatch/command.ts';
import type { Feature } from '../../engine/engine.ts';
import type { ShutdownOptions } from '../../engine/lifecycle.ts';
import { CommandError, SYNTAX_ERROR } from '../../protocol/command-error.ts';

const OPTION_WORDS = ['save', 'nosave', 'now', 'force'];

function toOptions(words: readonly string[]): ShutdownOptions {
  const save = words.includes('save') ? true : words.includes('nosave') ? false : undefined;
  return { save, now: words.includes('now'), force: words.includes('force') };
}

const signalOptions: SettingType<ShutdownOptions> = {
  description: 'default, or any of save, nosave, now, force',
  isMultiWord: true,
  parse(given) {
    const words = given.map((word) => word.toLowerCase());
    if (words.length === 0 || !words.every((word) => word === 'default' || OPTION_WORDS.includes(word)))
      throw new ConfigError(`argument(s) must be one of the following: default, ${OPTION_WORDS.join(', ')}`);
    if (words.includes('save') && words.includes('nosave'))
      throw new ConfigError("shutdown options SAVE and NOSAVE can't be used simultaneously");
    return toOptions(words);
  },
  format: ({ save, now, force }) =>
    [save && 'save', save === false && 'nosave', now && 'now', force && 'force'].filter(Boolean).join(' ') || 'default',
};

function onSignal(signal: string): SettingSpec<ShutdownOptions> {
  const summary = `The SHUTDOWN options that ${signal} stands for.`;
  return setting({ name: `shutdown-on-${signal.toLowerCase()}`, summary, type: signalOptions, default: {} });
}

const SIGNAL_SETTINGS = { SIGINT: onSignal('SIGINT'), SIGTERM: onSignal('SIGTERM') };

const shutdownTimeout = setting({
  name: 'shutdown-timeout',
  summary: 'The most seconds that a shutdown waits for replicas to catch up.',
  type: integer(0, INT32_MAX),
  default: 10,
});

/** SHUTDOWN, and the shutdowns that signals ask for. */
export const shutdown: Feature = {
  settings: [...Object.values(SIGNAL_SETTINGS), shutdownTimeout],
  install({ background, blocking, commands, config, dispatcher, lifecycle, log }) {
    const waiting = new Set<Client>();
    let signalled: ShutdownOptions | undefined;
    config.of(shutdownTimeout).bind(lifecycle, 'catchUpTimeoutSeconds');

    lifecycle.shutdownFailed.listen(() => {
      for (const client of waiting) blocking.abandon(client, 'ERR Errors trying to SHUTDOWN. Check logs.');
    });

    // A signal must not cut a script or a transaction in half, so it may have to wait for a tick.
    const obeySignal = (): void => {
      const options = signalled;
      signalled = undefined;
      if (options) lifecycle.shutDown(options);
    };
    background.tick.listen(obeySignal);
    lifecycle.signalled.listen((signal) => {
      log('warning', `Received ${signal} scheduling shutdown...`);
      signalled = config.of(SIGNAL_SETTINGS[signal]).value;
      if (lifecycle.isLoading || !(dispatcher.isHeld || background.isTickPaused)) obeySignal();
    });

    const abort = ({ reply }: Call): void => {
      if (!lifecycle.abortShutdown()) {
        if (!signalled) throw new CommandError('ERR No shutdown in progress.');
        lifecycle.shutdownFailed.emit();
      }
      signalled = undefined;
      log('notice', 'Shutdown manually aborted.');
      reply.ok();
    };

    commands.add('server', [
      command({
        name: 'shutdown',
        summary: 'Stop the server, or call off a shutdown that is waiting.',
        syntax: '[NOSAVE | SAVE] [NOW] [FORCE] [ABORT]',
        since: '1.0.0',
        arity: -1,
        flags: ['admin', 'noscript', 'loading', 'stale', 'no_multi', 'allow_busy', 'sentinel'],
        run(call) {
          const { args, client } = call;
          const words = args.range(1).map((word) => `${word}`.toLowerCase());
          if (words.length > 0 && words.every((word) => word === 'abort')) return abort(call);
          if (!words.every((word) => OPTION_WORDS.includes(word))) throw SYNTAX_ERROR;
          if (words.includes('save') && words.includes('nosave')) throw SYNTAX_ERROR;
          const options = toOptions(words);
          if (dispatcher.busyError && options.save !== false) throw new CommandError(dispatcher.busyError);
          waiting.add(client);
          blocking.suspend(client, { timeoutMs: 0, onEnd: () => waiting.delete(client) });
          lifecycle.shutDown(options);
        },
      }),
    ]);
  },
};
