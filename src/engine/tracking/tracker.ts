import type { Slice } from '../../protocol/slice.ts';
import type { Client } from '../clients/client.ts';

/** A longer key stays bytes, off the JavaScript heap. */
export const MAX_SPELT_KEY_BYTES = 1024;

export type KeyName = string | Slice;

/** Which keys a client hears of: those it reads, only or except after CLIENT CACHING, or all under its prefixes. */
export type TrackingMode = 'default' | 'optin' | 'optout' | 'bcast';

/** One client's use of client-side caching. */
export class Tracker {
  readonly client: Client;
  readonly prefixes = new Set<string>();
  mode: TrackingMode = 'default';
  /** The ID of the client that gets the invalidations, or 0 for this one. */
  redirectId = 0;
  isRedirectBroken = false;
  /** It does not hear of its own changes. */
  isNoLoop = false;

  constructor(client: Client) {
    this.client = client;
  }

  /** Says that keys, or without them all keys, may no longer be cached. */
  invalidate(keys: readonly KeyName[] | undefined, target: Client | undefined): void {
    if (!target) return this.#reportBrokenRedirect();
    const isPush = target.reply.protocol === 3;
    // RESP2 has no pushes, so only a subscriber can be told.
    if (!isPush && (this.redirectId === 0 || target.subscriptionCount === 0)) return;
    const reply = target.outOfBand();
    const heading = isPush ? ['invalidate'] : ['message', '__redis__:invalidate'];
    reply.push(heading.length + 1);
    for (const word of heading) reply.text(word);
    if (!keys) return reply.null();
    reply.array(keys.length);
    for (const key of keys) {
      if (typeof key === 'string') reply.text(key);
      else reply.bulk(key);
    }
  }

  #reportBrokenRedirect(): void {
    this.isRedirectBroken = true;
    if (this.client.reply.protocol === 2) return;
    const reply = this.client.outOfBand();
    reply.push(2);
    reply.text('tracking-redir-broken');
    reply.integer(this.redirectId);
  }
}
