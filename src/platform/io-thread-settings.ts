import { setting } from '../engine/config/setting.ts';
import { integer, restricted, yesNo } from '../engine/config/setting-types.ts';
import type { Feature } from '../engine/engine.ts';

/** One thread does all I/O, so more are refused. */
export const ioThreadSettings: Feature = {
  settings: [
    setting({
      name: 'io-threads',
      summary: 'The threads that serve sockets. Only 1 is accepted.',
      type: restricted(integer(1, 128), (count) => count === 1, 'respite does not support I/O threads'),
      default: 1,
      changes: 'never',
    }),
    setting({
      name: 'io-threads-do-reads',
      summary: 'Whether those threads read as well as write.',
      type: yesNo,
      default: false,
      changes: 'never',
    }),
  ],
};
