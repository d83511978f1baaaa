import type { Enforcer } from '../../engine/acl/enforcer.ts';
import type { Logins } from '../../engine/acl/logins.ts';
import { DEFAULT_USER, type Users } from '../../engine/acl/users.ts';
import type { Call } from '../../engine/dispatch/call.ts';
import { type CommandSpec, command } from '../../engine/dispatch/command.ts';
import { CommandError, SYNTAX_ERROR } from '../../protocol/command-error.ts';

/** Makes the calling client a user, or throws and leaves it as it was. */
export type Authenticate = (call: Call, username: string, password: string) => void;

export const LOGIN_FLAGS = ['noscript', 'loading', 'stale', 'fast', 'no_auth', 'allow_busy', 'sentinel'] as const;

const WRONG_PASSWORD = new CommandError('WRONGPASS invalid username-password pair or user is disabled.');
const NO_PASSWORD_SET = new CommandError(
  'ERR AUTH <password> called without any password configured for the default user. Are you sure your configuration is correct?',
);

export function authenticator(users: Users, logins: Logins, enforcer: Enforcer): Authenticate {
  return ({ args, client }, username, password) => {
    const user = users.authenticate(username, password);
    if (user) return logins.logIn(client, user);
    enforcer.record(client, 'auth', args.text(0), username);
    throw WRONG_PASSWORD;
  };
}

export function authCommand(users: Users, authenticate: Authenticate): CommandSpec {
  return command({
    name: 'auth',
    summary: 'Log in, as the default user unless another is named.',
    syntax: '[username] password',
    since: '1.0.0',
    arity: -2,
    flags: LOGIN_FLAGS,
    isSecret: (_args, index) => index >= 1,
    run(call) {
      const { args, reply } = call;
      if (args.count > 3) throw SYNTAX_ERROR;
      if (args.count === 2 && users.default.profile.acceptsAnyPassword) throw NO_PASSWORD_SET;
      authenticate(call, args.count === 3 ? args.text(1) : DEFAULT_USER, args.text(args.count - 1));
      reply.ok();
    },
  });
}
