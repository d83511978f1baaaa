import { resolve } from 'node:path';
import { buffer } from 'node:stream/consumers';
import type { Config } from '../engine/config/config.ts';
import { ConfigFileError } from '../engine/config/directive.ts';
import { ConfigError } from '../engine/config/setting-types.ts';
import { REDIS_VERSION, RESPITE_VERSION } from '../engine/version.ts';
import { SystemDisk } from '../platform/system-disk.ts';
import { createConfig } from '../server/assemble.ts';
import { ConfigLoader } from '../server/config-loader.ts';
import { createFeatures } from '../server/features.ts';
import { createHost } from '../server/node/host.ts';
import { daemonize, logfile, syslogEnabled } from '../server/process-settings.ts';
import { createSentinelFeatures } from '../server/sentinel-features.ts';
import { Server } from '../server/server.ts';
import { CollectedPages } from './collected-pages.ts';
import { collectBeforeRefusing } from './collections.ts';
import { followParent, isDaemon, reportStart, startDaemon } from './daemon.ts';
import { followOomScore } from './oom-score.ts';
import { followTitle, writePidFile } from './process-identity.ts';
import { parseServerArguments, type ServerArguments } from './server-arguments.ts';
import { USAGE } from './server-usage.ts';
import { announceReady, findSupervisor } from './supervisor.ts';
import { openSyslog } from './syslog.ts';
import { describeData, describeListening } from './whereabouts.ts';

/** Tools that start redis-server look for its version after "v=". */
const VERSION = `Redis server v=${REDIS_VERSION} respite=${RESPITE_VERSION} node=${process.versions.node}`;

/** Runs the server until it stops, and resolves to the exit code. */
export async function serve(argv: readonly string[]): Promise<number> {
  const args = parseServerArguments(argv);
  if (args.asksFor) {
    console.log(args.asksFor === 'help' ? USAGE : VERSION);
    return 0;
  }
  try {
    return await run(args);
  } catch (error) {
    const report = describeFailure(error);
    console.error(report);
    reportStart(report);
    return 1;
  }
}

function describeFailure(error: unknown): string {
  if (error instanceof ConfigFileError)
    return `\n*** FATAL CONFIG FILE ERROR (Redis ${REDIS_VERSION}) ***\n${error.message}`;
  return error instanceof ConfigError ? Buffer.from(error.message, 'latin1').toString() : (error as Error).message;
}

async function run(args: ServerArguments): Promise<number> {
  const host = { ...createHost(), pages: new CollectedPages() };
  const disk = new SystemDisk();
  const features = args.isSentinel
    ? createSentinelFeatures({ ...host, halt: (exitCode) => process.exit(exitCode) }, disk)
    : createFeatures(host, disk);
  const config = createConfig(features);
  const stdinText = args.readsStdin ? (await buffer(process.stdin)).toString('latin1') : '';
  load(config, args, stdinText);
  const supervisor = findSupervisor(config);
  if (config.of(daemonize).value && supervisor === 'no' && !isDaemon()) return startDaemon(stdinText);

  // Whoever reads the log may go away, and the server stays.
  process.stdout.on('error', () => {});
  const server: Server = new Server({
    features,
    host,
    config,
    isSentinel: args.isSentinel,
    syslog: config.of(syslogEnabled).value
      ? openSyslog(config, (cause) => log('warning', `Cannot log to syslog without the logger program: ${cause}`))
      : undefined,
    logSink: (line) => process.stdout.write(`${line}\n`),
  });
  const { info, lifecycle, log } = server.engine;
  info.add('Server', () => ({ process_supervised: supervisor }));
  followTitle(config, server.engine.identity.mode);
  followOomScore(config, log);
  collectBeforeRefusing();
  handleSignals(server);
  // Only a server that has its ports may write the file, which could belong to the one that has them.
  lifecycle.startUpSteps.unshift(async () => writePidFile(config, log));
  lifecycle.startUpSteps.push(async () => {
    log('notice', describeListening(config, server.openPorts));
    log('notice', args.isSentinel ? `State is kept in ${config.file}` : describeData(config));
  });
  try {
    await server.start();
  } catch (error) {
    const isShownAlready = config.of(logfile).value === '' && !isDaemon();
    if (isShownAlready) return 1;
    throw error;
  }
  reportStart();
  followParent();
  announceReady(supervisor, log);
  if (await server.closed) return 1;
  log('warning', 'Redis is now ready to exit, bye bye...');
  return 0;
}

function load(config: Config, { configFile, directives }: ServerArguments, stdinText: string): void {
  const loader = new ConfigLoader(config);
  if (configFile !== undefined) {
    config.file = resolve(configFile);
    loader.loadFile(config.file);
  }
  loader.loadText(stdinText, 'standard input');
  loader.loadText(directives, 'the command line');
}

function handleSignals(server: Server): void {
  const { lifecycle, log } = server.engine;
  let isAsked = false;
  lifecycle.shutdownFailed.listen(() => {
    isAsked = false;
  });
  for (const signal of ['SIGTERM', 'SIGINT'] as const) {
    process.on(signal, () => {
      if (signal === 'SIGINT' && isAsked) {
        log('warning', 'You insist... exiting now.');
        // Closing starts by removing half-written files.
        void server.close();
        process.exit(1);
      }
      isAsked = true;
      server.loop.run(() => lifecycle.signalled.emit(signal));
    });
  }
  // As in Redis, a server outlives its terminal.
  process.on('SIGHUP', () => {});
  // Redis lives through SIGUSR2 too, whose default is to end the process.
  process.on('SIGUSR2', () => log('warning', 'Received SIGUSR2, which is ignored.'));
}
