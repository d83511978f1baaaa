import { setting } from '../../engine/config/setting.ts';
import { integer, memory, restricted, text } from '../../engine/config/setting-types.ts';
import { bind } from '../network-settings.ts';

const MEGABYTE = 1024 * 1024;

export const restPort = setting({
  name: 'rest-port',
  summary: "The port of Upstash's REST protocol, over HTTP; 0 for none. It needs rest-token. Only respite has it.",
  type: integer(0, 65_535),
  default: 0,
});

export const restToken = setting({
  name: 'rest-token',
  summary: 'The secret that every REST request must carry. Only respite has it.',
  type: restricted(text, (token) => /^[!-~]*$/.test(token), 'a token is printable ASCII without spaces'),
  default: '',
  isSecret: true,
});

export const restBind = setting({
  name: 'rest-bind',
  summary: 'The addresses that rest-port listens on, written as for bind. Only respite has it.',
  type: bind.type,
  default: bind.default,
});

export const restUser = setting({
  name: 'rest-user',
  summary: 'The ACL user whose permissions REST requests have. Only respite has it.',
  type: text,
  default: 'default',
});

export const restMaxRequestSize = setting({
  name: 'rest-max-request-size',
  summary: 'The largest body of a REST request. Only respite has it.',
  type: memory(1024, 256 * MEGABYTE),
  default: 10 * MEGABYTE,
});

export const REST_SETTINGS = [restPort, restToken, restBind, restUser, restMaxRequestSize];
