import type { LessonText } from '../lesson.ts';

const labels = {
  memory: 'Memory',
  disk: 'Disk',
  running: 'Running',
  down: 'Crashed',
  noKeys: 'No keys',
  memoryGone: 'Everything here is gone.',
  noFiles: 'No files yet',
  kinds: {
    aof: (count: number) => `A log of ${count} ${count === 1 ? 'command' : 'commands'}`,
    rdb: (count: number) => `A snapshot of ${count} ${count === 1 ? 'key' : 'keys'}`,
    manifest: (_count: number): string => 'Which files to load, in order',
  },
};

export type Labels = typeof labels;

export const en: LessonText<Labels> = {
  name: 'Persistence',
  title: 'The AOF and snapshots',
  help: '`!crash` ends the server as `kill -9` does, and `!restart` starts it from its files. `!settle` waits until a snapshot or a rewrite is finished. The files are real, on a disk that this page keeps in memory.',
  steps: [
    {
      title: 'Every write goes to a log',
      intro:
        'Data lives in memory, and memory ends with the process. So before the server answers a write, it adds it to the append-only file (AOF). Compare what you send with what the file gets.',
      outcome:
        'The `GET` changed nothing, and was left out. Two writes were logged in another form: `EX 3600` became an absolute time, and the random `SPOP` became an `SREM` of the member that it chose. A replay at any later time then gives the same data.',
      experiment:
        'Add `INCRBYFLOAT price 0.1`. It is logged as a `SET` of its result, so that no replay can round it differently.',
    },
    {
      title: 'Crash, and replay',
      intro: 'Kill the server, with no chance to save anything. Two seconds later, start it again.',
      outcome:
        'The memory was gone, and the files were not. The new process loaded the base and ran the logged commands, and every acknowledged write is back. Only a power cut can lose any: about a second’s worth under the default `appendfsync everysec`, and none under `always`.',
      experiment:
        'Put `SET code 4711 EX 1` before the crash, and `GET code` at the end. Deadlines pass while a server is down.',
    },
    {
      title: 'A rewrite keeps it short',
      intro:
        'A log records history, so it grows even when the data does not. Count 200 more visits, and then ask for a rewrite.',
      outcome:
        'Over 200 commands became one value. The server wrote a snapshot as the new base, began an empty log for what follows, and switched the manifest to that pair. It does this by itself once the AOF has doubled and is over 64 MB.',
      experiment: 'Start the script with `CONFIG SET aof-use-rdb-preamble no`. The base is then written as commands.',
    },
    {
      title: 'Snapshots alone lose writes',
      intro:
        'This new server has no AOF. `BGSAVE` writes all the data as of one moment to `dump.rdb`, while commands go on. Redis forks a process for that, and respite works in slices between commands.',
      outcome:
        'The counter had reached 8, and came back as 3. A snapshot is compact and quick to load, which makes it a good backup, but a crash loses everything since the last one.',
      experiment: 'Put `SAVE` just before the crash. Nothing is lost, but no client is served while `SAVE` runs.',
    },
  ],
  labels,
};
