import { directive } from '../../engine/config/directive.ts';
import { setting } from '../../engine/config/setting.ts';
import { integer, oneOf, path, text } from '../../engine/config/setting-types.ts';
import { INT64_MAX } from '../../protocol/integer.ts';

export const tlsAuthClientsUser = setting<'CN' | 'URI' | 'off'>({
  name: 'tls-auth-clients-user',
  summary:
    'Logs a client in as the user that its certificate names: by its common name, or by a URI among its other names.',
  type: oneOf('CN', 'URI', 'off'),
  default: 'off',
});

export const requirepass = setting({
  name: 'requirepass',
  summary: "The default user's password. Without one, clients need not log in.",
  type: text,
  default: '',
  isSecret: true,
});

export const aclfile = setting({
  name: 'aclfile',
  summary: 'A file of users, read at start-up and by ACL LOAD, and written by ACL SAVE.',
  type: path,
  default: '',
  changes: 'never',
});

export const aclPubsubDefault = setting({
  name: 'acl-pubsub-default',
  summary: 'Whether a new user starts with all channels or none.',
  type: oneOf('allchannels', 'resetchannels'),
  default: 'resetchannels',
});

export const acllogMaxLen = setting({
  name: 'acllog-max-len',
  summary: 'How many entries ACL LOG keeps.',
  type: integer(0, INT64_MAX),
  default: 128,
});

export const userDirective = directive({
  name: 'user',
  summary: 'Declare a user, with the rules of ACL SETUSER.',
  syntax: 'username [rule ...]',
  isSecret: true,
});
