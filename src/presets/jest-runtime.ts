import { clearTimeout, setInterval } from './server-access.ts';

interface Jest {
  requireActual(name: string): unknown;
  isEnvironmentTornDown?(): boolean;
}

type EventHandler = (event: { readonly name: string }) => unknown;

const TEARDOWN_POLL_MS = 50;

/** Jest's own object, or undefined outside Jest. Its runtime answers for this name, whatever is installed. */
export function findJest(): Jest | undefined {
  try {
    return require('@jest/globals').jest;
  } catch {
    return undefined;
  }
}

/** The list behind `addEventHandler` of jest-circus, a package that a strict installer hides. Jest 29 has none. */
export function jestEventHandlers(): EventHandler[] | undefined {
  return Reflect.get(globalThis, Symbol.for('EVENT_HANDLERS'));
}

/** Runs a task once the test file is over. An `afterAll` of ours would come before the file's own. */
export function afterJestFile(jest: Jest, task: () => Promise<unknown>): void {
  const finish = (): Promise<unknown> => {
    clearTimeout(poll);
    return task();
  };
  // A file that fails to load gives no event.
  const poll = setInterval(() => jest.isEnvironmentTornDown?.() && finish(), TEARDOWN_POLL_MS).unref();
  jestEventHandlers()?.push(({ name }) => name === 'teardown' && finish());
}
