import { expect, test } from 'vitest';
import { testServer } from '../../test/support/test-server.ts';
import type { Call } from '../engine/dispatch/call.ts';
import { type CommandFlag, command } from '../engine/dispatch/command.ts';
import { firstKey } from '../engine/dispatch/key-spec.ts';
import { HashType } from '../values/hash/hash.ts';
import { StreamType } from '../values/stream/stream-value.ts';

/** A server with the hash `h` and the command `X key`. */
function serverWith(flag: CommandFlag, handle: (call: Call) => void) {
  const run = (call: Call) => {
    handle(call);
    call.reply.ok();
  };
  const x = command({ name: 'x', summary: '', since: '', arity: 2, flags: [flag], keys: firstKey('RW'), run });
  const server = testServer({
    features: [{ install: ({ commands }) => commands.add('generic', [x]) }],
    replays: false,
  });
  server.run('HSET h h old');
  return server;
}

test('what was read cannot be changed, nor can its parts', () => {
  const { run } = serverWith('readonly', ({ args, db }) => {
    const hash = db.read(args.at(1), HashType);
    // @ts-expect-error
    hash?.delete(args.at(1));
    // @ts-expect-error
    if (hash) db.changed(hash, 'x');
    const group = db.read(args.at(1), StreamType)?.group(args.at(1));
    // @ts-expect-error
    if (group) group.entriesRead = 0;
  });
  expect(run('X missing')).toBe('OK');
});

test('a test server notices a change in place that is not reported', () => {
  const { run, gateFaults } = serverWith('write', ({ args, db }) =>
    db.edit(args.at(1), HashType)?.set(args.at(1), args.at(0)),
  );
  run('X h');
  expect(gateFaults.splice(0)).toEqual(["x changed 'h' without db.changed"]);
});

test('a test server notices a write without the flag', () => {
  const { run, gateFaults } = serverWith('readonly', ({ args, db }) => db.delete(args.at(1)));
  run('X h');
  expect(gateFaults.splice(0)).toEqual(['x writes without the write flag']);
});

test('a write that throws before it has a key to change gets an error, and the server goes on', () => {
  const { run, log } = serverWith('write', ({ args, db }) => {
    db.read(args.at(1));
    db.editOrCreate(args.at(0), HashType).set(args.at(0), args.at(0));
    throw new TypeError('a bug');
  });
  expect(run('X h')).toEqual(new Error("ERR internal error in 'x' command, see the server's log"));
  expect(log.splice(0).join()).toContain('a bug');
  expect(run('KEYS *')).toEqual(['h']);
});
