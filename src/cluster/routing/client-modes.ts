import type { Client } from '../../engine/clients/client.ts';

/** What clients have asked of the routing with ASKING and READONLY. */
export class ClientModes {
  /** Those that have sent READONLY. */
  readonly replicaReaders = new WeakSet<Client>();
  /** The client's `requestsEnded` at which its ASKING is used up. */
  readonly #askingUntil = new WeakMap<Client, number>();

  /** ASKING holds for the next request or, inside a transaction, to its end. */
  ask(client: Client): void {
    this.#askingUntil.set(client, client.requestsEnded + (client.transaction ? 1 : 2));
  }

  isAsking(client: Client): boolean {
    return client.requestsEnded < (this.#askingUntil.get(client) ?? 0);
  }

  reset(client: Client): void {
    this.replicaReaders.delete(client);
    this.#askingUntil.delete(client);
  }
}
