import { addressOf } from '../../platform/endpoint.ts';
import { type ClientOptions, parseClientOptions } from '../client/options.ts';

/** A running server, and how to log in to it. */
export type Target = Pick<ClientOptions, 'endpoint' | 'user' | 'password'> & {
  /** How long it may stay silent. */
  readonly timeoutSeconds: number;
};

/** For `parseArgs`: the options that go with a URL. */
export const URL_OPTIONS = {
  timeout: { type: 'string', default: '30' },
  cacert: { type: 'string' },
  cert: { type: 'string' },
  key: { type: 'string' },
  sni: { type: 'string' },
  insecure: { type: 'boolean' },
} as const;

export const URL_USAGE = `For a rediss:// URL:
  --cacert <file>        Certificate of the authority to trust
  --cert <file>          Client certificate
  --key <file>           Private key of the client certificate
  --sni <name>           Name to expect in the server's certificate
  --insecure             Do not verify the server's certificate

The REDISCLI_AUTH variable keeps a password out of the process list.`;

const TLS_OPTIONS = ['cacert', 'cert', 'key', 'sni', 'insecure'] as const;

type UrlOptions = { timeout: string } & Partial<Record<(typeof TLS_OPTIONS)[number], string | boolean>>;

/** Undefined for a place that is no URL, and so a path. */
export function parseTarget(
  place: string,
  values: UrlOptions,
  env: NodeJS.ProcessEnv,
): (Target & { readonly db: number | undefined }) | undefined {
  const tlsArgs = TLS_OPTIONS.filter((name) => values[name] !== undefined).map((name) =>
    name === 'insecure' ? '--insecure' : `--${name}=${values[name]}`,
  );
  if (tlsArgs.length > 0 && !/^rediss:/i.test(place))
    throw new Error(`${tlsArgs[0].split('=')[0]} needs a rediss:// URL`);
  const timeoutSeconds = parseCount('--timeout', values.timeout, 1, 86_400);
  if (!/^(\w+:\/\/|rediss?:)/i.test(place)) return undefined;
  // The URL is not echoed: it may hold a password.
  if (!/^rediss?:\/\//i.test(place) || !URL.canParse(place))
    throw new Error('The URL must have the form redis[s]://[[user:]password@]host[:port][/db]');
  const { endpoint, user, password, db } = parseClientOptions(['-u', place, ...tlsArgs], env);
  return { endpoint, user, password, timeoutSeconds, db: new URL(place).pathname.length > 1 ? db : undefined };
}

export function parseCount(option: string, text: string, min: number, max: number): number {
  if (/^\d+$/.test(text) && Number(text) >= min && Number(text) <= max) return Number(text);
  throw new Error(`${option} takes a whole number from ${min} to ${max}, not '${text}'`);
}

/** Holds no password. */
export function urlOf({ endpoint }: Pick<Target, 'endpoint'>): string {
  return `${endpoint.tls ? 'rediss' : 'redis'}://${addressOf(endpoint)}`;
}
