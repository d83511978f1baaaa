// What an application does with the installed package: REST, a shared server, a backup, and an error that it misses.
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { mkdirSync } from 'node:fs';
import { createServer, shareServer } from 'respite';

const { url, server } = await shareServer({ dir: 'shared', rest: true });
const headers = { Authorization: `Bearer ${server.restToken}` };
assert.deepEqual(await (await fetch(`${server.restUrl}/incrby/n/42`, { headers })).json(), { result: 42 });
assert.equal((await shareServer({ dir: 'shared' })).server, server);
await assert.rejects(createServer({ dir: 'shared' }), { code: 'RESPITE_DIR_IN_USE', pid: process.pid, url });

const UNCAUGHT = {
  "createServer({ config: { maxmemory: 'lots' } })": /at configure .*RESPITE_INVALID_CONFIG/s,
  "createServer({ dir: 'shared' })": /at PathLock\..*RESPITE_DIR_IN_USE/s,
  [`createServer({ port: ${server.port} })`]: /at async Server\.start .*RESPITE_PORT_IN_USE/s,
  "createServer().then((server) => server.call('NOPE'))": /at toReplyValue .*RESPITE_ERROR_REPLY/s,
};
for (const [program, expected] of Object.entries(UNCAUGHT)) {
  const { stderr } = spawnSync(process.execPath, ['-e', `require('respite').${program}`], { encoding: 'utf8' });
  assert.match(stderr, expected);
  assert.ok(stderr.length < 2000, stderr);
}

mkdirSync('restored');
await server.backup('restored/dump.rdb');
const restored = await createServer({ dir: 'restored' });
console.log(await restored.call('GET', 'n'));
await Promise.all([server.close(), restored.close()]);
