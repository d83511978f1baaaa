import { apiError } from '../api-error.ts';
import type * as node from '../node/ui.ts';

export const openUi: typeof node.openUi = async () => {
  throw apiError('RESPITE_UNAVAILABLE', 'openUi is not available in a browser, which cannot listen on a port');
};
