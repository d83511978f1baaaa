import { utf8Length } from '#runtime/bytes';
import { ignore } from '../report.ts';
import type { EmbeddedClient } from './clients.ts';
import type { Driver, SendToNode } from './driver.ts';

export function embeddedDriver(server: EmbeddedClient): Driver {
  const send: SendToNode = (command) => server.call(...command);
  return {
    isCluster: false,
    keyPrefix: '',
    key: (name) => name,
    send: (_key, command) => send(command),
    get: (name) => server.call('get', name),
    masters: async () => [send],
    listen(channel, wake) {
      // `call` cannot subscribe. Any bytes on this socket are reason to wake, so it needs no parser.
      const socket = server.connect();
      socket.on('error', ignore).on('data', wake);
      send(['config', 'get', 'requirepass']).then((setting) => {
        const password = Object.values(setting as object).at(-1);
        socket.write((password ? frame('auth', password) : '') + frame('subscribe', channel));
      }, ignore);
      return () => socket.destroy();
    },
  };
}

function frame(name: string, argument: string): string {
  return `*2\r\n$${name.length}\r\n${name}\r\n$${utf8Length(argument)}\r\n${argument}\r\n`;
}
