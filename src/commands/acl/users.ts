import { explainDenial } from '../../engine/acl/enforcer.ts';
import { type Profile, UnmatchedParenthesis } from '../../engine/acl/profile.ts';
import { RuleError, redacted, SEPARATORS } from '../../engine/acl/rule-error.ts';
import { DEFAULT_USER, type Users } from '../../engine/acl/users.ts';
import type { Call } from '../../engine/dispatch/call.ts';
import { type CommandSpec, command } from '../../engine/dispatch/command.ts';
import { CommandError, wrongArity } from '../../protocol/command-error.ts';
import { type ReplyTree, setOf, writeTree } from '../reply-tree.ts';
import { ADMIN_FLAGS, ON_ALL_NODES } from './flags.ts';

function setUser(users: Users, { args, reply }: Call): void {
  const [name, ...rules] = args.range(2).map(String);
  if (SEPARATORS.test(name)) throw new CommandError("ERR Usernames can't contain spaces or null characters");
  if (name === '') throw new CommandError("ERR Usernames can't be empty");
  try {
    users.apply(name, rules);
  } catch (error) {
    if (!(error instanceof RuleError)) throw error;
    const rule = redacted(error.rule);
    if (error instanceof UnmatchedParenthesis)
      throw new CommandError(`ERR Unmatched parenthesis in acl selector starting at '${rule}'.`);
    throw new CommandError(`ERR Error in ACL SETUSER modifier '${rule}': ${error.message}`);
  }
  reply.ok();
}

function describeProfile({ flags, passwordHashes, selectors: [root, ...others] }: Profile): ReplyTree {
  return {
    flags: setOf(flags),
    passwords: [...passwordHashes],
    ...root.describe(),
    selectors: others.map((selector) => selector.describe()),
  };
}

function dryRun(users: Users, { args, reply }: Call): void {
  const user = users.named(args.text(2));
  if (!user) throw new CommandError(`ERR User '${args.text(2)}' not found`);
  const tried = args.copy(3);
  const target = users.commands.lookup(tried);
  if (!target) throw new CommandError(`ERR Command '${args.text(3)}' not found`);
  if (!target.accepts(tried.count)) throw wrongArity(target.name);
  const denial = user.denial(target, tried);
  if (denial) reply.text(explainDenial(user, denial, target, tried));
  else reply.ok();
}

/** The subcommands of ACL that change and show users. */
export function userCommands(users: Users): CommandSpec[] {
  return [
    command({
      name: 'acl|setuser',
      summary: 'Create a user, or apply rules to one.',
      syntax: 'username [rule [rule ...]]',
      since: '6.0.0',
      arity: -3,
      flags: ADMIN_FLAGS,
      tips: ON_ALL_NODES,
      isSecret: (_args, index) => index >= 2,
      run: (call) => setUser(users, call),
    }),
    command({
      name: 'acl|deluser',
      summary: 'Delete users and close their connections.',
      syntax: 'username [username ...]',
      since: '6.0.0',
      arity: -3,
      flags: ADMIN_FLAGS,
      tips: ON_ALL_NODES,
      isSecret: (_args, index) => index >= 2,
      run({ args, reply }) {
        const names = args.range(2).map(String);
        if (names.includes(DEFAULT_USER)) throw new CommandError("ERR The 'default' user cannot be removed");
        reply.integer(users.remove(names));
      },
    }),
    command({
      name: 'acl|getuser',
      summary: "Show a user's flags, password hashes and permissions.",
      syntax: 'username',
      since: '6.0.0',
      arity: 3,
      flags: ADMIN_FLAGS,
      isSecret: (_args, index) => index >= 2,
      run({ args, reply }) {
        const user = users.named(args.text(2));
        writeTree(reply, user ? describeProfile(user.profile) : null);
      },
    }),
    command({
      name: 'acl|list',
      summary: 'Show every user as a line of an ACL file.',
      since: '6.0.0',
      arity: 2,
      flags: ADMIN_FLAGS,
      run: ({ reply }) => {
        const all = users.list();
        reply.array(all.length);
        for (const user of all) reply.text(String(user));
      },
    }),
    command({
      name: 'acl|users',
      summary: 'List the names of the users.',
      since: '6.0.0',
      arity: 2,
      flags: ADMIN_FLAGS,
      run: ({ reply }) => reply.texts(users.list().map(({ name }) => name)),
    }),
    command({
      name: 'acl|dryrun',
      summary: 'Say whether a user may run a command, without running it.',
      syntax: 'username command [arg [arg ...]]',
      since: '7.0.0',
      arity: -4,
      flags: ADMIN_FLAGS,
      // The command that is tried may be one that takes a password.
      isSecret: (_args, index) => index >= 4,
      run: (call) => dryRun(users, call),
    }),
  ];
}
