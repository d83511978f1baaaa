import type { Transport } from '../host.ts';

/** A transport whose peer has proved in some other way, such as with a REST token, that it may act as a user. */
export interface VouchedTransport extends Transport {
  readonly userName: string;
}

export function isVouched(transport: Transport): transport is VouchedTransport {
  return 'userName' in transport;
}
