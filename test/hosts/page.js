import { everything } from './program.js';

function inWorker() {
  const worker = new Worker(new URL('./worker.js', import.meta.url), { type: 'module' });
  return new Promise((resolve) => {
    worker.onmessage = worker.onerror = (event) => resolve(event.data ?? event.message);
  });
}

globalThis.seen = Promise.all([everything('page-data'), inWorker()]);
