import { constants } from 'node:crypto';
import { readdirSync, readFileSync } from 'node:fs';
import type { Socket } from 'node:net';
import { join } from 'node:path';
import type { TlsOptions as NodeTlsOptions, TLSSocket } from 'node:tls';
import type { Transport } from '../engine/host.ts';
import { toByteString } from '../protocol/bytes.ts';
import { describeSystemError } from './system-error.ts';

/** An empty string leaves an option unset. */
export interface TlsOptions {
  readonly certFile: string;
  readonly keyFile: string;
  readonly passphrase: string;
  readonly caCertFile: string;
  readonly caCertDir: string;
  readonly dhParamsFile: string;
  readonly authClients: 'no' | 'yes' | 'optional';
  readonly protocols: string;
  readonly ciphers: string;
  readonly ciphersuites: string;
  readonly prefersServerCiphers: boolean;
  readonly resumesSessions: boolean;
  readonly sessionTimeoutSeconds: number;
}

export interface HandshakeListener {
  onSecured(socket: TLSSocket): void;
  onFailure(cause: string): void;
}

/** Starts the handshake on an accepted socket. */
export type TlsAcceptor = (socket: Socket) => void;

/** Starts the handshake on a socket that this server is opening. */
export type TlsConnector = (socket: Socket, servername: string | undefined) => TLSSocket;

/** The OpenSSL option that turns each version off. */
const PROTOCOL_SWITCHES = new Map([
  ['tlsv1', constants.SSL_OP_NO_TLSv1],
  ['tlsv1.1', constants.SSL_OP_NO_TLSv1_1],
  ['tlsv1.2', constants.SSL_OP_NO_TLSv1_2],
  ['tlsv1.3', constants.SSL_OP_NO_TLSv1_3],
]);
const DEFAULT_PROTOCOLS = 'TLSv1.2 TLSv1.3';
const HANDSHAKE_TIMEOUT_MS = 10_000;
const HASHED_CERTIFICATE_NAME = /^[\da-f]{8}\.\d+$/;

/** Reads the files now, and rejects with the cause if anything is wrong with them. */
export async function createTlsAcceptor(options: TlsOptions, listener: HandshakeListener): Promise<TlsAcceptor> {
  // Most servers never use TLS, and loading it costs time and memory.
  const tls = await import('node:tls');
  const server = tls.createServer(toNodeOptions(options, tls.DEFAULT_CIPHERS), (socket) => {
    const hasBadCertificate = !socket.authorized && socket.getPeerX509Certificate() !== undefined;
    if (!hasBadCertificate) return listener.onSecured(socket);
    listener.onFailure(String(socket.authorizationError));
    socket.destroy();
  });
  server.on('tlsClientError', (error, socket) => {
    listener.onFailure(describeSystemError(error));
    socket.destroy();
  });
  return (socket) => server.emit('connection', socket);
}

/** The names in a client's certificate, as bytes, if an authority vouches for them. */
export function certifiedNames(socket: TLSSocket): Transport['certificate'] {
  if (!socket.authorized) return undefined;
  const { subject, subjectaltname = '' } = socket.getPeerCertificate();
  const uris = subjectaltname.split(', ').flatMap((name) => (name.startsWith('URI:') ? name.slice('URI:'.length) : []));
  return {
    CN: [subject?.CN ?? []].flat().slice(0, 1).map(toByteString),
    // Node writes a name with special characters as a JSON string.
    URI: uris.map((uri) => toByteString(uri.startsWith('"') ? JSON.parse(uri) : uri)),
  };
}

/** As in Redis, a peer's certificate must come from a trusted authority, and may bear any name. */
export async function createTlsConnector(options: TlsOptions): Promise<TlsConnector> {
  const tls = await import('node:tls');
  const secureContext = tls.createSecureContext(toNodeOptions({ ...options, authClients: 'yes' }, tls.DEFAULT_CIPHERS));
  return (socket, servername) =>
    tls.connect({ socket, servername, secureContext, rejectUnauthorized: true, checkServerIdentity: () => undefined });
}

function toNodeOptions(options: TlsOptions, defaultCiphers: string): NodeTlsOptions {
  const { certFile, keyFile, dhParamsFile, authClients } = options;
  if (!certFile) throw new Error('No tls-cert-file configured!');
  if (!keyFile) throw new Error('No tls-key-file configured!');
  // Node takes the ciphers of all versions as one list.
  const defaults = (areSuites: boolean): string =>
    defaultCiphers
      .split(':')
      .filter((name) => name.startsWith('TLS_') === areSuites)
      .join(':');
  return {
    cert: read(certFile),
    key: read(keyFile),
    passphrase: options.passphrase || undefined,
    ca: authClients === 'no' ? undefined : readAuthorities(options),
    dhparam: dhParamsFile ? read(dhParamsFile) : undefined,
    requestCert: authClients !== 'no',
    rejectUnauthorized: authClients === 'yes',
    ciphers: `${options.ciphersuites || defaults(true)}:${options.ciphers || defaults(false)}`,
    honorCipherOrder: options.prefersServerCiphers,
    minVersion: 'TLSv1',
    secureOptions: disabledProtocols(options.protocols) | (options.resumesSessions ? 0 : constants.SSL_OP_NO_TICKET),
    handshakeTimeout: HANDSHAKE_TIMEOUT_MS,
    sessionTimeout: options.sessionTimeoutSeconds,
  };
}

function disabledProtocols(protocols: string): number {
  const allowed = (protocols.trim() || DEFAULT_PROTOCOLS).toLowerCase().split(/\s+/);
  if (!allowed.every((name) => PROTOCOL_SWITCHES.has(name)))
    throw new Error(
      "Invalid tls-protocols specified. Use a combination of 'TLSv1', 'TLSv1.1', 'TLSv1.2' and 'TLSv1.3'.",
    );
  return [...PROTOCOL_SWITCHES].reduce((bits, [name, off]) => (allowed.includes(name) ? bits : bits | off), 0);
}

/** Never empty, since Node would then trust every public authority. */
function readAuthorities({ caCertFile, caCertDir }: TlsOptions): Buffer[] {
  const names = caCertDir ? readdirSync(caCertDir).filter((name) => HASHED_CERTIFICATE_NAME.test(name)) : [];
  const files = [...(caCertFile ? [caCertFile] : []), ...names.map((name) => join(caCertDir, name))];
  const authorities = files.map(read).filter((pem) => pem.includes('CERTIFICATE-----'));
  if (authorities.length === 0)
    throw new Error(
      'Either tls-ca-cert-file or tls-ca-cert-dir must give a certificate when tls-cluster, tls-replication or tls-auth-clients are enabled!',
    );
  return authorities;
}

function read(file: string): Buffer {
  try {
    return readFileSync(file);
  } catch (cause) {
    throw new Error(`Failed to load ${file}: ${describeSystemError(cause)}`, { cause });
  }
}
