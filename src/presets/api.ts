// The types that users of the presets see.
import type { EmbeddedServer, ServerOptions } from '../server/embedding/api.ts';

/** Given as `provide: { respite }` in Vitest's configuration, or as `globals: { respite }` in Jest's. */
export interface PresetOptions extends Pick<ServerOptions, 'config' | 'seed' | 'clock' | 'rest'> {
  /** Calls `server.reset()` before each test. */
  readonly resetEach?: boolean;
}

/** The server of the test file that is running. */
export declare const server: EmbeddedServer;
