import { spawn } from 'node:child_process';
import type { Socket } from 'node:net';
import type { Config } from '../engine/config/config.ts';
import type { Log, LogLevel } from '../engine/host.ts';
import { syslogFacility, syslogIdent } from '../server/process-settings.ts';

const PRIORITIES: Record<LogLevel, string> = { debug: 'debug', verbose: 'info', notice: 'notice', warning: 'warning' };
/** While this much is waiting for a syslog that has stalled, further lines are dropped. */
const MAX_WAITING_BYTES = 1024 * 1024;

/**
 * Syslog listens on a Unix datagram socket, which Node cannot write to. So the lines go through the system's `logger`
 * program, of which one runs for each priority in use.
 */
export function openSyslog(config: Config, onFailure: (cause: string) => void): Log {
  const inputs = new Map<LogLevel, Socket>();
  let hasFailed = false;
  const fail = ({ message }: Error): void => {
    if (hasFailed) return;
    hasFailed = true;
    onFailure(message);
  };
  const start = (level: LogLevel): Socket => {
    const priority = `${config.of(syslogFacility).value}.${PRIORITIES[level]}`;
    const args = ['-t', config.of(syslogIdent).value, '-p', priority];
    // In a group of its own it outlives a Ctrl-C, and passes on the server's last lines.
    const logger = spawn('logger', args, { stdio: ['pipe', 'ignore', 'ignore'], detached: true });
    const input = logger.stdin as Socket;
    logger.on('error', fail).unref();
    input.on('error', fail).unref();
    inputs.set(level, input);
    return input;
  };
  return (level, message) => {
    const input = hasFailed ? undefined : (inputs.get(level) ?? start(level));
    if (input && input.writableLength < MAX_WAITING_BYTES) input.write(`${message}\n`);
  };
}
