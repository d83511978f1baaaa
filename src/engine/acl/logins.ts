import type { Client } from '../clients/client.ts';
import type { Connections } from '../clients/connections.ts';
import type { Dispatcher } from '../dispatch/dispatcher.ts';
import type { Guard, Guards } from '../dispatch/guards.ts';
import { type PubSub, TOPIC_KINDS } from '../pubsub/pubsub.ts';
import type { User } from './user.ts';
import type { Users } from './users.ts';
import { isVouched } from './vouched-transport.ts';

export interface LoginsParts {
  readonly users: Users;
  readonly connections: Connections;
  readonly dispatcher: Dispatcher;
  readonly guards: Guards;
  readonly pubsub: PubSub;
}

const loginGuard: Guard = (client, command) =>
  client.isAuthenticated || command.has('no_auth') ? undefined : 'NOAUTH Authentication required.';

/** Which user each connection acts as, and what becomes of connections when the users change. */
export class Logins {
  readonly #parts: LoginsParts;
  /** Those who came while a login was required, and have not made one. */
  readonly #anonymous = new Set<Client>();

  constructor(parts: LoginsParts) {
    this.#parts = parts;
    parts.connections.opened.listen(this.#startOver);
    parts.connections.clientReset.listen(this.#startOver);
    parts.users.changed.listen(this.#review);
    parts.users.removed.listen(this.#disconnectOrphans);
  }

  logIn(client: Client, user: User): void {
    client.user = user;
    client.isAuthenticated = true;
    if (this.#anonymous.delete(client)) this.#updateGuard();
  }

  readonly #startOver = (client: Client): void => {
    const { users } = this.#parts;
    // One that is leaving keeps its user, since the rest of its transaction may still run.
    if (client.connection?.state !== 'open') {
      if (this.#anonymous.delete(client)) this.#updateGuard();
      return;
    }
    const { transport } = client.connection;
    if (isVouched(transport)) return this.#logInVouched(client, users.named(transport.userName));
    this.logIn(client, users.default);
    // An application needs no password for the server that it embeds.
    if (!users.requireLogin || transport.kind === 'memory') return;
    client.isAuthenticated = false;
    this.#anonymous.add(client);
    this.#updateGuard();
  };

  #logInVouched(client: Client, user: User | undefined): void {
    if (user?.profile.isEnabled) return this.logIn(client, user);
    client.reply.error("WRONGPASS the token's user does not exist or is disabled.");
    client.connection?.end();
  }

  #updateGuard(): void {
    this.#parts.guards.toggle('auth', loginGuard, this.#anonymous.size > 0);
  }

  readonly #review = (): void => {
    const { users, pubsub } = this.#parts;
    for (const client of this.#anonymous) client.isAuthenticated = client.mustBeObeyed || !users.requireLogin;
    for (const client of pubsub.subscribers) if (this.#hasLostChannel(client)) this.#disconnect(client);
  };

  readonly #disconnectOrphans = (): void => {
    const { users, connections } = this.#parts;
    for (const { client } of connections.byId.values()) {
      if (client.user && !client.mustBeObeyed && users.named(client.user.name) !== client.user)
        this.#disconnect(client);
    }
  };

  #hasLostChannel(client: Client): boolean {
    const { pubsub } = this.#parts;
    const { user } = client;
    if (!user || client.mustBeObeyed || user.isUnrestricted) return false;
    return TOPIC_KINDS.some((kind) =>
      [...pubsub.topics[kind].of(client)].some(({ key }) => !user.allowsChannel(key, kind === 'pattern')),
    );
  }

  /** The client that made the change gets its reply first. */
  #disconnect({ connection, isRunning }: Client): void {
    if (!isRunning) return connection?.close();
    const { settled } = this.#parts.dispatcher;
    const end = (): void => {
      settled.unlisten(end);
      connection?.end();
    };
    settled.listen(end);
  }
}
