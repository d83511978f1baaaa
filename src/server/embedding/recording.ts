import type { Client } from '../../engine/clients/client.ts';
import type { Connections } from '../../engine/clients/connections.ts';
import type { Args } from '../../protocol/args.ts';
import { fromByteString } from '../../protocol/bytes.ts';
import type { RecordedCommand, Recording } from './api.ts';
import { isObserver } from './pipe.ts';

/** Lists each command as it is read, so once however often it blocks, and whether or not it is then refused. */
export function record({ requestRead }: Connections): Recording {
  const commands: RecordedCommand[] = [];
  const add = (client: Client, args: Args): void => {
    if (client.kind !== 'normal' || isObserver(client)) return;
    const words = Array.from({ length: args.count }, (_, at) => fromByteString(args.at(at).toString()));
    commands.push({ args: words, db: client.db.index, clientId: client.id });
  };
  const stop = (): void => requestRead.unlisten(add);
  requestRead.listen(add);
  // They are not enumerable, so that the recording equals a plain array.
  return Object.defineProperties(commands, { stop: { value: stop }, [Symbol.dispose]: { value: stop } }) as Recording;
}
