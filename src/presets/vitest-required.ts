// `require('respite/vitest')`. Vitest itself cannot be required, so this only finds what the setup file has started.
import { requireFileServer } from './file-server.ts';

export const server = requireFileServer("setupFiles: ['respite/vitest']");
