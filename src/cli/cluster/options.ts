import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { type ClientOptions, parseClientOptions, parseInteger } from '../client/options.ts';
import { parseTarget, type Target } from '../remote/target.ts';
import { ClusterFolder, type Layout, LOOPBACK, MAX_NODES } from './cluster-folder.ts';

export const USAGE = `Usage: respite cluster start [options] [-- --directive value ...]
       respite cluster create [options] host:port ...
       respite cluster status [options] [host:port ...]

  start   Run a cluster on this machine, with a process for each node
  create  Make a cluster of empty nodes that are running already
  status  Show a cluster's nodes, and say whether it is healthy

Each takes --help.`;

export const CREATE_USAGE = `Usage: respite cluster create [options] host:port ...

Makes a cluster of empty respite or Redis nodes that run with --cluster-enabled yes. The slots are
spread evenly, and a master's replicas are on other hosts where that is possible.

  --replicas <count>    Replicas for each master (default: 0)
  --timeout <seconds>   How long the nodes get to agree (default: 60)
  -a, --pass <word>     Password. The REDISCLI_AUTH variable keeps it out of the process list
  --user <name>         ACL user, who needs a password too
  --tls                 Connect with TLS; --cacert, --cert, --key, --sni and --insecure as in respite cli
  --help                Print this text`;

export const START_USAGE = `Usage: respite cluster start [options] [-- --directive value ...]

Runs a durable cluster on this machine, with a process for each node, until Ctrl-C or SIGTERM.
Started again on the same folder, it is the same cluster with the same data.

  --masters <count>     Masters (default: 3)
  --replicas <count>    Replicas for each master (default: 0)
  --port <port>         The first node's port; the others follow, and each bus is 10000 above (default: 7001)
  --dir <folder>        Where each node gets a folder for its config, log and data (default: cluster-data)
  --timeout <seconds>   How long the nodes get to agree (default: 60)
  -a, --pass <word>     Password to log in with, if the nodes ask for one; or set REDISCLI_AUTH
  --user <name>         ACL user, who needs a password too
  --help                Print this text

Directives after -- go to every node:
       respite cluster start --masters 3 --replicas 1 -- --maxmemory 1gb`;

export const STATUS_USAGE = `Usage: respite cluster status [options] [host:port | redis://... ...]

Lists the nodes of a respite or Redis cluster, and exits with 1 unless it is healthy. Name any of its
nodes: the first that answers tells of the rest. Without one, it asks the cluster of respite cluster start.

  --dir <folder>        The folder of that local cluster (default: cluster-data)
  -h <host>, -p <port>  Or one node, as respite cli takes it
  --timeout <seconds>   How long a node may stay silent (default: 5)
  -a, --pass <word>     Password. The REDISCLI_AUTH variable keeps it out of the process list
  --user <name>         ACL user, who needs a password too
  --tls                 Connect with TLS; --cacert, --cert, --key, --sni and --insecure as in respite cli
  --help                Print this text`;

const DEFAULT_FOLDER = 'cluster-data';
const TEXT = { type: 'string' } as const;
const SWITCH = { type: 'boolean' } as const;
const LOGIN = { pass: { ...TEXT, short: 'a' }, user: TEXT } as const;
const TLS = { tls: SWITCH, insecure: SWITCH, cacert: TEXT, cert: TEXT, key: TEXT, sni: TEXT } as const;
const COMMON = { ...LOGIN, replicas: TEXT, timeout: TEXT } as const;
/** Each node has its own, which is how it is told from the others. */
const OWN_DIRECTIVE = /^--(port|cluster-port|dir|cluster-enabled|daemonize)( |$)/i;

export interface Address {
  readonly host: string;
  readonly port: number;
}

/** How the nodes are reached. */
export interface Access extends Pick<ClientOptions, 'user' | 'password'> {
  readonly tls: ClientOptions['endpoint']['tls'];
  readonly timeoutMs: number;
}

export interface CreateOptions {
  readonly addresses: readonly Address[];
  readonly replicas: number;
  readonly access: Access;
}

export interface StartOptions {
  /** What is left out comes from the folder, or else from the defaults. */
  readonly layout: Partial<Layout>;
  readonly dir: string;
  readonly directives: readonly string[];
  readonly access: Access;
}

export function parseCreateOptions(args: string[], env: NodeJS.ProcessEnv): CreateOptions {
  const { values, positionals } = parseArgs({ args, options: { ...COMMON, ...TLS }, allowPositionals: true });
  if (positionals.length === 0) throw new Error('Name the nodes, each as host:port');
  if (positionals.length > MAX_NODES) throw new Error(`A cluster has ${MAX_NODES} nodes at most`);
  return {
    addresses: positionals.map(parseAddress),
    replicas: parseInteger(values.replicas ?? '0', 'number of replicas', 0, MAX_NODES),
    access: accessOf(values, env),
  };
}

export function parseStartOptions(argv: string[], env: NodeJS.ProcessEnv): StartOptions {
  const end = argv.includes('--') ? argv.indexOf('--') : argv.length;
  const directives = argv.slice(end + 1);
  const options = { ...COMMON, masters: TEXT, port: TEXT, dir: TEXT };
  const { values } = parseArgs({ args: argv.slice(0, end), options });
  const own = directives.find((word) => OWN_DIRECTIVE.test(word));
  if (own) throw new Error(`${own} is set for each node, and cannot come after --`);
  if (directives.length > 0 && !directives[0].startsWith('--'))
    throw new Error(`Expected a --directive after --, and got '${directives[0]}'`);
  const given = (text: string | undefined, meaning: string, min: number, max: number): number | undefined =>
    text === undefined ? undefined : parseInteger(text, meaning, min, max);
  const layout = {
    masters: given(values.masters, 'number of masters', 1, MAX_NODES),
    replicas: given(values.replicas, 'number of replicas', 0, MAX_NODES),
    port: given(values.port, 'port', 1, 65_535),
  };
  return { layout, dir: values.dir ?? DEFAULT_FOLDER, directives, access: accessOf(values, env) };
}

/** The nodes to ask, in order. */
export function parseStatusOptions(args: string[], env: NodeJS.ProcessEnv): Target[] {
  const local = { dir: TEXT, host: { ...TEXT, short: 'h' }, port: { ...TEXT, short: 'p' } } as const;
  const options = { ...LOGIN, ...TLS, ...local, timeout: { ...TEXT, default: '5' } } as const;
  const { values, positionals } = parseArgs({ args, options, allowPositionals: true });
  const { dir, host, port } = values;
  if ([dir, host ?? port, positionals[0]].filter((each) => each !== undefined).length > 1)
    throw new Error('Give only one of --dir, -h with -p, and the addresses of nodes');
  if (dir !== undefined && !existsSync(join(dir, 'cluster.json'))) throw new Error(`${dir} holds no cluster`);
  const localPorts = (): readonly unknown[] =>
    host || port ? [port ?? 6379] : new ClusterFolder(dir ?? DEFAULT_FOLDER, {}).ports;
  const places = positionals.length > 0 ? positionals : localPorts().map((each) => `${host ?? LOOPBACK}:${each}`);
  return places.map((place) => {
    const fromUrl = place.includes('://') ? parseTarget(place, values, env) : undefined;
    const { user, password, tls, timeoutMs } = accessOf(
      { ...values, tls: values.tls || /^rediss:/i.test(place) || undefined },
      env,
    );
    if (!fromUrl)
      return { endpoint: { ...parseAddress(place), tls }, user, password, timeoutSeconds: timeoutMs / 1000 };
    const login = { user: user ?? fromUrl.user, password: values.pass ?? fromUrl.password };
    return { ...fromUrl, ...login, endpoint: { ...fromUrl.endpoint, tls } };
  });
}

function parseAddress(text: string): Address {
  const [, bracketed, host = bracketed, port] = /^(?:\[(.+)\]|(.+)):(\d+)$/.exec(text) ?? [];
  if (!host) throw new Error(`Invalid node '${text}': expected host:port`);
  return { host, port: parseInteger(port, 'port', 1, 65_535) };
}

function accessOf(values: Record<string, string | boolean | undefined>, env: NodeJS.ProcessEnv): Access {
  const words = Object.keys({ ...LOGIN, ...TLS })
    .filter((name) => values[name] !== undefined)
    .map((name) => (values[name] === true ? `--${name}` : `--${name}=${values[name]}`));
  const { user, password, endpoint } = parseClientOptions(words, env);
  const timeoutMs = parseInteger(String(values.timeout ?? 60), 'timeout', 1, 86_400) * 1000;
  return { user, password, tls: endpoint.tls, timeoutMs };
}
