import { setting } from '../../engine/config/setting.ts';
import { integer, yesNo } from '../../engine/config/setting-types.ts';

export const ioThreads = setting({
  name: 'io-threads',
  summary: 'The threads that serve TCP clients, counting the one that runs commands. See [I/O threads](io-threads.md).',
  type: integer(1, 128),
  default: 1,
  changes: 'never',
});

export const IO_THREAD_SETTINGS = [
  ioThreads,
  setting({
    name: 'io-threads-do-reads',
    summary: 'Has no effect: an I/O thread always reads the sockets that it writes.',
    type: yesNo,
    default: false,
    changes: 'never',
    isHidden: true,
  }),
];
