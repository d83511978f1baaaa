import type { Config } from '../engine/config/config.ts';
import { INT32_MAX } from '../engine/config/core-settings.ts';
import { tlsCluster, tlsPort, tlsReplication } from '../engine/config/peer-settings.ts';
import { type SettingSpec, setting } from '../engine/config/setting.ts';
import { integer, oneOf, path, text, yesNo } from '../engine/config/setting-types.ts';
import type { TlsOptions } from '../platform/tls-acceptor.ts';
import { fromByteString } from '../protocol/bytes.ts';
import { inDirectory } from './directory.ts';

function file(name: string, summary: string): SettingSpec<string> {
  return setting({ name, summary, type: path, default: '', isVolatile: true });
}

function passphrase(name: string): SettingSpec<string> {
  return setting({ name, summary: "That key's passphrase, if it has one.", type: text, default: '', isSecret: true });
}

function list(name: string, summary: string): SettingSpec<string> {
  return setting({ name, summary, type: text, default: '' });
}

function flag(name: string, summary: string, isOn: boolean): SettingSpec<boolean> {
  return setting({ name, summary, type: yesNo, default: isOn });
}

const certFile = file('tls-cert-file', "The server's certificate and its chain, in PEM. Setting it again reloads it.");
const keyFile = file('tls-key-file', "The server's private key, in PEM.");
const keyFilePass = passphrase('tls-key-file-pass');
const caCertFile = file('tls-ca-cert-file', "The authorities that sign clients' certificates. No others are trusted.");
const caCertDir = file(
  'tls-ca-cert-dir',
  'A directory of the authorities that sign certificates, under the names that `openssl rehash` gives.',
);
const dhParamsFile = file('tls-dh-params-file', 'Diffie-Hellman parameters, in PEM.');
const protocols = list(
  'tls-protocols',
  'The versions allowed, of TLSv1, TLSv1.1, TLSv1.2 and TLSv1.3. Empty means the last two.',
);
const ciphers = list('tls-ciphers', "The ciphers for TLS 1.2 and older, in OpenSSL's syntax.");
const ciphersuites = list('tls-ciphersuites', 'The cipher suites for TLS 1.3.');
const preferServerCiphers = flag('tls-prefer-server-ciphers', "Whether the server's order of ciphers counts.", false);
const sessionCaching = flag('tls-session-caching', 'Whether a client may resume a session with a ticket.', true);
const sessionCacheTimeout = setting({
  name: 'tls-session-cache-timeout',
  summary: 'For how many seconds a session may be resumed.',
  type: integer(0, INT32_MAX),
  default: 300,
});
const authClients = setting<TlsOptions['authClients']>({
  name: 'tls-auth-clients',
  summary: 'Whether a client must show a certificate. If optional, one that it shows must be valid.',
  type: oneOf('no', 'yes', 'optional'),
  default: 'yes',
});

const clientCertFile = file('tls-client-cert-file', 'Another certificate for connections to other servers.');
const clientKeyFile = file('tls-client-key-file', 'Its private key.');
const clientKeyFilePass = passphrase('tls-client-key-file-pass');

/** The settings that `readTlsOptions` reads. */
export const HANDSHAKE_SETTINGS: readonly SettingSpec[] = [
  ...[certFile, keyFile, keyFilePass, caCertFile, caCertDir, dhParamsFile, authClients],
  ...[protocols, ciphers, ciphersuites, preferServerCiphers, sessionCaching, sessionCacheTimeout],
];

export const TLS_LIMITS: readonly SettingSpec<string>[] = [protocols, ciphers, ciphersuites];

export const CLIENT_CERTIFICATE_SETTINGS: readonly SettingSpec[] = [clientCertFile, clientKeyFile, clientKeyFilePass];

export const TLS_SETTINGS = [
  tlsPort,
  ...HANDSHAKE_SETTINGS,
  tlsReplication,
  tlsCluster,
  ...CLIENT_CERTIFICATE_SETTINGS,
  setting({
    name: 'tls-session-cache-size',
    summary: 'Sessions are kept in tickets by the clients, so there is no cache.',
    type: integer(0, INT32_MAX),
    default: 20_480,
    isInert: true,
  }),
];

export function readTlsOptions(config: Config, side: 'server' | 'client' = 'server'): TlsOptions {
  const value = <T>(spec: SettingSpec<T>): T => config.of(spec).value;
  const pathOf = (spec: SettingSpec<string>): string => value(spec) && inDirectory(config, value(spec));
  const [cert, key, keyPass] =
    side === 'client' && value(clientCertFile)
      ? [clientCertFile, clientKeyFile, clientKeyFilePass]
      : [certFile, keyFile, keyFilePass];
  return {
    certFile: pathOf(cert),
    keyFile: pathOf(key),
    passphrase: fromByteString(value(keyPass)),
    caCertFile: pathOf(caCertFile),
    caCertDir: pathOf(caCertDir),
    dhParamsFile: pathOf(dhParamsFile),
    authClients: value(authClients),
    protocols: value(protocols),
    ciphers: value(ciphers),
    ciphersuites: value(ciphersuites),
    prefersServerCiphers: value(preferServerCiphers),
    resumesSessions: value(sessionCaching),
    sessionTimeoutSeconds: value(sessionCacheTimeout),
  };
}
