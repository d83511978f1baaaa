// `setupFilesAfterEnv: ['respite/jest']`. Jest calls a setup file that is a function, and waits for it.

import type { PresetOptions } from './api.ts';
import { currentFileServer, requireFileServer, startFileServer } from './file-server.ts';
import { afterJestFile, findJest, jestEventHandlers } from './jest-runtime.ts';
import { apiError } from './server-access.ts';

const SETTING = "setupFilesAfterEnv: ['respite/jest']";

/** Jest adds its hooks to the globals between `setupFiles` and `setupFilesAfterEnv`. */
const hasHooks = (): boolean => 'beforeEach' in globalThis || jestEventHandlers() !== undefined;

// Going on would let the application load with the address of a real server.
if (hasHooks() && !jestEventHandlers() && !currentFileServer())
  throw apiError(
    'RESPITE_UNAVAILABLE',
    "Before version 30, Jest does not wait for setupFilesAfterEnv: put 'respite/jest' in setupFiles",
  );

async function setUp(): Promise<void> {
  const jest = findJest();
  if (!jest) throw apiError('RESPITE_UNAVAILABLE', `This runs only in Jest, as ${SETTING}`);
  if (currentFileServer()) return;
  const options: PresetOptions = Reflect.get(globalThis, 'respite') ?? {};
  if (options.resetEach && !hasHooks())
    throw apiError(
      'RESPITE_UNAVAILABLE',
      `resetEach needs Jest 30 and ${SETTING}. Elsewhere, call server.reset() in a beforeEach`,
    );
  const { server, close } = await startFileServer(options);
  if (options.resetEach) require('@jest/globals').beforeEach(() => server.reset());
  afterJestFile(jest, close);
}

export default Object.defineProperty(setUp, 'server', { enumerable: true, get: () => requireFileServer(SETTING) });
