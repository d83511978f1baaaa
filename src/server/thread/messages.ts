// What passes between an application and the worker thread that runs its server.
import type { EmbeddedServer, ServerOptions } from '../embedding/api.ts';
import type { PipeKind } from '../embedding/pipe.ts';

export interface ThreadData {
  readonly options: Omit<ServerOptions, 'log' | 'thread'>;
  readonly hasLog: boolean;
}

/** What the application reads without waiting. It is sent again whenever CONFIG SET may have changed it. */
export interface Whereabouts extends Pick<EmbeddedServer, 'port' | 'restUrl' | 'restToken'> {
  /** Or why there is none. */
  readonly url: string | PackedError;
  readonly dir: string | undefined;
}

/** The methods of the server's handle that are run on its thread as they are. */
export type Method = 'backup' | 'openUi' | 'reset' | 'close';

export type ToThread =
  | { readonly type: 'open'; readonly pipe: number; readonly kind: PipeKind }
  | { readonly type: 'write'; readonly pipe: number; readonly bytes: Uint8Array }
  | { readonly type: 'taken' | 'end' | 'destroy'; readonly pipe: number }
  | { readonly type: 'invoke'; readonly id: number; readonly method: Method; readonly args: readonly unknown[] };

export type FromThread =
  | { readonly type: 'whereabouts'; readonly whereabouts: Whereabouts }
  | { readonly type: 'log'; readonly line: string }
  | { readonly type: 'data'; readonly pipe: number; readonly bytes: Uint8Array }
  | { readonly type: 'pipe-closed'; readonly pipe: number; readonly isAbrupt: boolean }
  | { readonly type: 'result'; readonly id: number; readonly value?: unknown; readonly failure?: PackedError }
  | { readonly type: 'stopped'; readonly failure: PackedError | undefined };

/** A structured clone of an error loses its own properties, such as `code`. */
export interface PackedError {
  readonly error: Error;
  readonly properties: object;
}

export function packError(error: Error): PackedError {
  return { error, properties: { ...error, name: error.name } };
}

export function unpackError({ error, properties }: PackedError): Error {
  return Object.assign(error, properties);
}

/** A message copies the whole ArrayBuffer behind its bytes, which for a small Buffer is a pool of many others. */
export function unpooled(bytes: Uint8Array): Uint8Array {
  return bytes.length === bytes.buffer.byteLength ? bytes : new Uint8Array(bytes);
}
