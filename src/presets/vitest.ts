// `setupFiles: ['respite/vitest']`. Vitest runs this for each test file, and waits for it.
import { afterAll, beforeEach, expect, inject } from 'vitest';
import type { EmbeddedServer } from '../server/embedding/api.ts';
import type { PresetOptions } from './api.ts';
import { currentFileServer, startFileServer } from './file-server.ts';

async function setUp(): Promise<EmbeddedServer> {
  const { testPath } = expect.getState();
  const current = currentFileServer();
  if (current && current.testPath === testPath) return current.server;
  const options = (inject('respite' as never) ?? {}) as PresetOptions;
  const { server, close } = await startFileServer(options, testPath);
  if (options.resetEach) beforeEach(() => server.reset());
  // Vitest runs these last to first, so the test file's own hooks still have the server.
  afterAll(close);
  return server;
}

export const server = await setUp();
