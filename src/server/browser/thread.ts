import { apiError } from '../api-error.ts';
import type * as node from '../node/thread.ts';

export const startOnThread: typeof node.startOnThread = async () => {
  throw apiError(
    'RESPITE_UNAVAILABLE',
    'thread is not available in a browser: call createServer() inside a Worker of your own',
  );
};
