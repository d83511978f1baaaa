// A client on a thread of its own, so that the load generator's work and garbage do not count as the server's pauses.
// It posts a message once it is pinging, and answers the next one with its longest wait in milliseconds.
import { once } from 'node:events';
import { connect } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { parentPort, workerData } from 'node:worker_threads';

const WARM_UP_PINGS = 200;

const socket = connect({ host: '127.0.0.1', port: workerData.port, noDelay: true });

async function pingMs() {
  const startMs = performance.now();
  socket.write('*1\r\n$4\r\nPING\r\n');
  await once(socket, 'data');
  return performance.now() - startMs;
}

for (let i = 0; i < WARM_UP_PINGS; i++) await pingMs();
let isWanted = true;
parentPort.once('message', () => {
  isWanted = false;
});
parentPort.postMessage('ready');
let longestMs = 0;
while (isWanted) {
  longestMs = Math.max(longestMs, await pingMs());
  await sleep(1);
}
socket.destroy();
parentPort.postMessage(longestMs);
