import { DenialLog } from '../../engine/acl/denial-log.ts';
import { Enforcer } from '../../engine/acl/enforcer.ts';
import { Logins } from '../../engine/acl/logins.ts';
import { protectedMode, refuseRemoteClients } from '../../engine/acl/protected-mode.ts';
import { Users } from '../../engine/acl/users.ts';
import type { Client } from '../../engine/clients/client.ts';
import { command } from '../../engine/dispatch/command.ts';
import type { Engine, Feature } from '../../engine/engine.ts';
import type { TextFiles } from '../../engine/host.ts';
import { authCommand, authenticator } from './auth.ts';
import { helloCommand } from './hello.ts';
import { logCommand } from './log.ts';
import { categoriesCommand, genpass, whoami } from './queries.ts';
import { aclfile, acllogMaxLen, aclPubsubDefault, requirepass, tlsAuthClientsUser, userDirective } from './settings.ts';
import { StoredUsers } from './stored-users.ts';
import { userCommands } from './users.ts';

const container = command({
  name: 'acl',
  summary: 'Manage users and what they may do.',
  since: '6.0.0',
  arity: -2,
  flags: ['sentinel'],
  isContainer: true,
});

function followSettings({ config, connections }: Engine, users: Users, denials: DenialLog): void {
  config.of(acllogMaxLen).bind(denials, 'maxLength');
  config.of(requirepass).follow((password) => users.requirePassword(password));
  config.of(aclPubsubDefault).follow((channels) => {
    users.startsWithAllChannels = channels === 'allchannels';
  });
  refuseRemoteClients(connections, () => config.of(protectedMode).value && users.default.profile.acceptsAnyPassword);
}

/** A client whose certificate names no user that is on stays as it was, and may still use AUTH. */
function logInByCertificate({ config, connections }: Engine, users: Users, logins: Logins, enforcer: Enforcer): void {
  connections.opened.listen((client) => {
    const field = config.of(tlsAuthClientsUser).value;
    const names = field === 'off' ? [] : (client.connection?.transport.certificate?.[field] ?? []);
    const user = names.map((name) => users.named(name)).find((named) => named?.profile.isEnabled);
    if (user) logins.logIn(client, user);
    else if (names.length > 0) enforcer.record(client, 'tls-cert', names[0], names[0]);
  });
}

/** As Redis does at start. That local programs need no password is the default here, and no cause for a warning. */
function warnWithoutLogin({ config, log }: Engine, users: Users): void {
  if (users.requireLogin) return;
  const addresses = config.byName.get('bind')?.format().split(' ') ?? [];
  const lead = 'WARNING: Redis does not require authentication';
  if (config.of(protectedMode).value) log('verbose', `${lead}, and accepts any local client.`);
  else if (addresses.some((address) => /^-?(\*|0\.0\.0\.0|::\*?)$/.test(address)))
    log('warning', `${lead} and is not protected by network restrictions: anyone who can reach it may connect.`);
  else log('warning', `${lead}, and accepts anyone who can reach its configured network interface.`);
}

function report({ clientList, info, stats }: Engine, users: Users, { totals, resetTotals }: DenialLog): void {
  clientList.hasUser = (name) => users.named(name) !== undefined;
  clientList.addFields(({ user, mustBeObeyed }) => ({ user: user && !mustBeObeyed ? user.name : '(superuser)' }));
  stats.wasReset.listen(resetTotals);
  info.add('Stats', () => ({
    acl_access_denied_auth: totals.auth,
    acl_access_denied_cmd: totals.command,
    acl_access_denied_key: totals.key,
    acl_access_denied_channel: totals.channel,
    acl_access_denied_tls_cert: totals['tls-cert'],
  }));
}

/** Logins, users and their permissions. */
export function accessControl(files: TextFiles): Feature {
  return {
    settings: [requirepass, protectedMode, aclfile, aclPubsubDefault, acllogMaxLen, tlsAuthClientsUser],
    directives: [userDirective],
    install(engine) {
      const { clientList, clock, commands, config, connections, dispatcher, executor, guards, pubsub } = engine;
      const describeClient = ({ connection }: Client): string =>
        connection ? clientList.describe(connection, clock.nowMs()) : '';
      const users = new Users(commands, engine.heap);
      const denials = new DenialLog(engine.heap);
      const enforcer = new Enforcer({ denials, executor, clock, describeClient });
      const logins = new Logins({ users, connections, dispatcher, guards, pubsub });
      const stored = new StoredUsers(users, config, files);
      const authenticate = authenticator(users, logins, enforcer);

      users.changed.listen(() => guards.toggle('acl', enforcer.guard, users.areRestricted));
      followSettings(engine, users, denials);
      logInByCertificate(engine, users, logins, enforcer);
      report(engine, users, denials);
      engine.assembled.listen(() => stored.loadAtStart(engine.log));
      engine.lifecycle.startUpSteps.push(async () => warnWithoutLogin(engine, users));
      commands.add('connection', [
        authCommand(users, authenticate),
        helloCommand(engine.identity, engine.modules, authenticate),
      ]);
      commands.add('server', [
        container,
        ...userCommands(users),
        ...stored.commands(engine.log),
        logCommand(denials),
        categoriesCommand(commands),
        whoami,
        genpass,
      ]);
    },
  };
}
