import { rmSync, writeFileSync } from 'node:fs';
import type { Config } from '../engine/config/config.ts';
import { port, tlsPort } from '../engine/config/peer-settings.ts';
import type { Log } from '../engine/host.ts';
import { describeSystemError } from '../platform/system-error.ts';
import { inDirectory } from '../server/directory.ts';
import { bind, unixsocket } from '../server/network-settings.ts';
import { pidfile, procTitleTemplate, setProcTitle, TITLE_FIELD } from '../server/process-settings.ts';

/** Writes `pidfile`, and removes it when the process exits. As in Redis, a failure is only logged. */
export function writePidFile(config: Config, log: Log): void {
  if (config.of(pidfile).value === '') return;
  const file = inDirectory(config, config.of(pidfile).value);
  const attempt = (verb: string, work: () => void): void => {
    try {
      work();
    } catch (error) {
      log('warning', `Failed to ${verb} PID file: ${describeSystemError(error)}`);
    }
  };
  attempt('write', () => {
    writeFileSync(file, `${process.pid}\n`);
    process.on('exit', () => attempt('remove', () => rmSync(file, { force: true })));
  });
}

/** Keeps the title that ps shows up to date. It also hides any password among the arguments. */
export function followTitle(config: Config, mode: string): void {
  if (!config.of(setProcTitle).value) return;
  const update = (): void => {
    const anyPort = config.of(port).value || config.of(tlsPort).value;
    const socketPath = config.of(unixsocket).value;
    const fields: Record<string, string | number> = {
      title: 'respite',
      'listen-addr': anyPort ? `${config.of(bind).value[0] ?? '*'}:${anyPort}` : `unixsocket:${socketPath}`,
      'server-mode': mode === 'standalone' ? '' : `[${mode}]`,
      port: config.of(port).value,
      'tls-port': config.of(tlsPort).value,
      unixsocket: socketPath,
      'config-file': config.file ?? '-',
    };
    const template = config.of(procTitleTemplate).value;
    setTitle(template.replace(TITLE_FIELD, (_, name?: string) => (name ? String(fields[name]) : '{')).trim());
  };
  update();
  for (const setting of [config.of(procTitleTemplate), config.of(port), config.of(tlsPort), config.of(bind)])
    setting.onChange(update);
}

/** Node has only the room that the arguments took. A word that was cut short would show a wrong port, so it goes. */
function setTitle(title: string): void {
  process.title = title;
  if (process.title !== title) process.title = process.title.replace(/ \S*$/, '');
}
