import { setting } from '../../engine/config/setting.ts';
import { text } from '../../engine/config/setting-types.ts';

export const shutdownOnSigterm = setting({
  name: 'shutdown-on-sigterm',
  summary: 'How SIGTERM stops the server.',
  type: text,
  default: 'default',
});
