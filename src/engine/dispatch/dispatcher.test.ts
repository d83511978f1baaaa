import { expect, test } from 'vitest';
import { testServer } from '../../../test/support/test-server.ts';
import { BrokenWriteError } from './executor.ts';

function serverWith(specs, options = {}) {
  const defaults = { summary: '', since: '1.0.0', arity: -1, flags: [] };
  const install = ({ commands }) =>
    commands.add(
      'server',
      specs.map((spec) => ({ ...defaults, ...spec })),
    );
  return testServer({ features: [{ install }], ...options });
}

/** A server with a command that holds the engine until `finish`, and then echoes its argument. */
function holdingServer() {
  let resolve = () => {};
  const server = serverWith([
    {
      name: 'hold',
      *run({ args, reply }) {
        reply.array(1);
        yield new Promise((done) => {
          resolve = done;
        });
        reply.bulk(args.at(1));
      },
    },
  ]);
  const finish = async () => {
    await resolve();
    server.time.settle();
  };
  return { ...server, finish };
}

test('commands are found in any letter case, and an unknown one is quoted back on one line', () => {
  const { run } = testServer();
  expect(run('pInG')).toBe('PONG');
  expect(run('nope', 'a\r\n+OK')).toEqual(new Error("ERR unknown command 'nope', with args beginning with: 'a  +OK' "));
  expect(run('OBJECT nope')).toEqual(new Error("ERR unknown subcommand 'nope'. Try OBJECT HELP."));
  expect(run('OBJECT ENCODING')).toEqual(new Error("ERR wrong number of arguments for 'object|encoding' command"));
});

test('while a command inside EXEC holds the engine, nothing else runs, expires or leaves', async () => {
  const { client, connect, effects, engine, finish, time } = holdingServer();
  const other = connect();
  other.run('SET brief 1 PX 10');
  effects();
  client.write('MULTI\r\nSET a 1\r\nHOLD kept\r\nINCR a\r\nEXEC\r\nPING\r\n');
  other.send('GET a');
  time.advance(1000);
  expect([other.read(), effects(), engine.keyspace.databases[0].keys.size]).toEqual([[], [], 2]);
  await finish();
  expect(client.read().slice(-2)).toEqual([['OK', ['kept'], 2], 'PONG']);
  expect(other.read()).toEqual(['2']);
  expect(effects()).toEqual(['MULTI', 'SET a 1', 'INCR a', 'EXEC']);
});

test('a held command keeps its arguments, and may have others told that it is busy', async () => {
  const { client, connect, engine, finish } = holdingServer();
  client.send('HOLD kept');
  engine.dispatcher.answerOthersWith('BUSY wait');
  const other = connect();
  expect([other.run('GET a'), other.run('MULTI')]).toEqual([new Error('BUSY wait'), 'OK']);
  await finish();
  expect(client.read()).toEqual([['kept']]);
});

test('a bug in a read is an error for that client, and a bug after a change stops the server', () => {
  const run = ({ reply }) => {
    reply.array(2);
    throw new TypeError('planted');
  };
  const server = serverWith(
    [
      { name: 'badread', run },
      {
        name: 'badwrite',
        flags: ['write'],
        run(call) {
          call.db.setString(call.args.at(0), call.args.at(0));
          run(call);
        },
      },
    ],
    { replays: false },
  );
  expect(server.run('BADREAD').message).toMatch(/^ERR internal error/);
  expect(server.log.pop()).toContain('planted');
  expect(() => server.run('BADWRITE')).toThrow(BrokenWriteError);
});

test('when the system refuses memory, writes fail whole while reads and deletes go on', () => {
  let pagesLeft = 1;
  const { run } = testServer({
    pages: { acquire: (bytes) => (pagesLeft-- > 0 ? Buffer.alloc(bytes) : undefined), release() {} },
  });
  let stored = 0;
  while (run('MSET', `a${stored}`, 'x'.repeat(5000), `b${stored}`, 'y') === 'OK') stored++;
  expect(run('DBSIZE')).toBe(stored * 2);
  expect(run('SETRANGE a0 100000000 x').message).toMatch(/^OOM/);
  expect([run('STRLEN a0'), run('DEL a0'), run('FLUSHALL'), run('SET a 1')]).toEqual([5000, 1, 'OK', 'OK']);
  expect(run('SETRANGE b 100000000 x').message).toMatch(/^OOM/);
  expect(run('EXISTS b')).toBe(0);
});
