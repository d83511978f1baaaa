import * as timers from 'node:timers';

// Test runners replace the module's exports as well as the globals, so these are taken once, before any test runs.
export const { clearTimeout, setImmediate, setInterval, setTimeout } = timers;
