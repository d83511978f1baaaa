import { hostFiles } from '#host/files';
import type { Config } from '../engine/config/config.ts';
import { atPlace } from '../engine/config/directive.ts';
import { ConfigError } from '../engine/config/setting-types.ts';
import type { Log } from '../engine/host.ts';
import { replicaof } from '../replication/settings.ts';
import { inDirectory } from './directory.ts';
import { formatLogLine } from './log-lines.ts';
import { logFormat, logfile, loglevel, logTimestampFormat } from './process-settings.ts';

/** Takes one whole line of the log, without its ending. */
export type LogSink = (line: string) => void;

const LEVELS = ['debug', 'verbose', 'notice', 'warning', 'nothing'];
const MAX_MESSAGE_CHARS = 4096;

/** Logs to `logfile` if there is one, and otherwise to `sink`. `syslog` gets the bare messages as well. */
export function createLog(config: Config, sink: LogSink | undefined, isSentinel = false, syslog?: Log): Log {
  const write = config.of(logfile).value === '' ? sink : openLogFile(config);
  const threshold = config.of(loglevel);
  return (level, text) => {
    if (LEVELS.indexOf(level) < LEVELS.indexOf(threshold.value)) return;
    const role = isSentinel ? 'sentinel' : config.of(replicaof)?.value ? 'replica' : 'primary';
    const record = { time: new Date(), role, level, message: printable(text) } as const;
    write?.(formatLogLine(record, config.of(logFormat).value, config.of(logTimestampFormat).value));
    syslog?.(level, record.message);
  };
}

/** A message may quote a client, who must not be able to start a line or to steer a terminal. */
function printable(message: string): string {
  return message
    .slice(0, MAX_MESSAGE_CHARS)
    .replace(/\p{Cc}/gu, (control) => `\\x${control.charCodeAt(0).toString(16).padStart(2, '0')}`);
}

/** The file is opened for each line, so that it can be rotated without telling the server. */
function openLogFile(config: Config): LogSink {
  const { value, place } = config.of(logfile);
  const file = inDirectory(config, value);
  atPlace(place, () => {
    try {
      hostFiles.append(file, '');
    } catch (error) {
      throw new ConfigError(`Can't open the log file: ${(error as Error).message}`);
    }
  });
  return (line) => {
    try {
      hostFiles.append(file, `${line}\n`);
    } catch {
      // There is nowhere left to report it, and a full disk must not stop the server.
    }
  };
}
