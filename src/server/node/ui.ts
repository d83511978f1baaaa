import { requirepass } from '../../commands/acl/settings.ts';
import { port as serverPort } from '../../engine/config/peer-settings.ts';
import { fromByteString } from '../../protocol/bytes.ts';
import { type Dial, StreamConnection } from '../../remote/backend/connection.ts';
import { DirectBackend } from '../../remote/backend/direct-backend.ts';
import { apiError, invalidArgument, withCode } from '../api-error.ts';
import type { UiOptions } from '../embedding/api.ts';
import type { OpenPipe } from '../embedding/pipe.ts';
import type { Server } from '../server.ts';
import { dialSocket } from '../ui/socket-dial.ts';
import { serveUi } from '../ui/ui-server.ts';
import { openStream } from './application-bytes.ts';

/** What `server.openUi()` does. */
export async function openUi(server: Server, openPipe: OpenPipe, options: UiOptions = {}): Promise<string> {
  const { port = 0, readOnly = false, ...unknown } = options;
  // A misspelt `readOnly` must not give an interface that can write.
  for (const name of Object.keys(unknown))
    throw invalidArgument(`openUi has no option '${name}': it takes port and readOnly`);
  if (!Number.isInteger(port) || port < 0 || port > 65_535)
    throw invalidArgument('port must be a whole number from 0 to 65535');
  if (typeof readOnly !== 'boolean') throw invalidArgument('readOnly must be true or false');
  if (server.loop.isClosed) throw apiError('RESPITE_CLOSED', 'The server is closed');

  const { config } = server.engine;
  const ownPort = config.of(serverPort).value;
  const ownAddress = ownPort === 0 ? 'in-process' : `127.0.0.1:${ownPort}`;
  // The server's peers are taken to share its password.
  const dial: Dial = async (address) =>
    address === ownAddress
      ? new StreamConnection(openStream((_, listener) => openPipe('observer', listener)))
      : dialSocket(address, undefined, { password: fromByteString(config.of(requirepass).value) || undefined });
  const backend = new DirectBackend({ name: 'Embedded server', seeds: [ownAddress], dial, isReadOnly: readOnly });
  const ui = await serveUi(backend, port).catch((error: Error) => {
    throw withCode('RESPITE_START_FAILED', error);
  });
  void server.closed.then(ui.close);
  return ui.url;
}
