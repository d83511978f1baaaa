import { createServer as create, type ServerOptions } from '../../src/index.ts';
import { IO_THREADS } from './server-process.ts';

/** The package's `createServer`, with the I/O threads of this run of the tests. */
export const createServer = ((options: ServerOptions = {}) =>
  create({ ...options, config: { 'io-threads': IO_THREADS, ...options.config } })) as typeof create;
