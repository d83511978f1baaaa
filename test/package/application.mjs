// What a user does with the package: all three entries, a script, an I/O thread, a server on a thread and files.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import { connect } from 'node:net';
import { createServer } from 'respite';
import { startCluster } from 'respite/testing';
import { createCache } from 'respite/toolkit';

async function main() {
  const options = { dir: `data-${process.pid}`, config: { 'io-threads': 2 } };
  const first = await createServer(options);
  const socket = connect(first.port, '127.0.0.1');
  socket.write(`EVAL "return redis.call('INCRBY', 'n', 42)" 0\r\n`);
  assert.equal(String(await once(socket, 'data')), ':42\r\n');
  socket.destroy();
  await first.close();

  const second = await createServer({ dir: options.dir, listen: false, thread: true });
  assert.equal(await second.call('BLPOP', 'nothing', 0.01), null);
  assert.equal(typeof createCache, 'function');
  const cluster = await startCluster({ masters: 1 });
  await cluster.masterOf('n').call('SET', 'n', await second.call('GET', 'n'));
  console.log(await cluster.masterOf('n').call('GET', 'n'));
  await Promise.all([second.close(), cluster.close()]);
}

main();
