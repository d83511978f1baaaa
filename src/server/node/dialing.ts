import type { Config } from '../../engine/config/config.ts';
import type { EventLoop } from '../../platform/event-loop.ts';
import type { SocketDialer } from '../../platform/socket-dialer.ts';
import { bindSourceAddr, tcpKeepalive } from '../network-settings.ts';
import { CLIENT_CERTIFICATE_SETTINGS, HANDSHAKE_SETTINGS, readTlsOptions } from '../tls-settings.ts';

/** Has a server's outgoing connections run on its loop and follow its settings. */
export function startDialer(dialer: SocketDialer, loop: EventLoop, config: Config): void {
  dialer.start(loop, {
    sourceAddress: () => config.of(bindSourceAddr).value,
    keepaliveSeconds: () => config.of(tcpKeepalive).value,
    tls: () => readTlsOptions(config, 'client'),
  });
  for (const spec of [...HANDSHAKE_SETTINGS, ...CLIENT_CERTIFICATE_SETTINGS])
    config.of(spec).onChange(() => dialer.reloadTls());
}
