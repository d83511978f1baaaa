import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { parseArgs } from 'node:util';
import { addressOf } from '../../platform/endpoint.ts';
import { accepted, ask } from '../../remote/ask.ts';
import { DirectBackend } from '../../remote/backend/direct-backend.ts';
import { dialSocket } from '../../server/ui/socket-dial.ts';
import { serveUi } from '../../server/ui/ui-server.ts';
import { parseCount, parseTarget, type Target, URL_OPTIONS, URL_USAGE, urlOf } from '../remote/target.ts';
import { visit } from '../remote/visit.ts';
import { subcommand } from '../subcommand.ts';

const DEFAULT_URL = 'redis://127.0.0.1:6379';

const USAGE = `Usage: respite ui [options] [redis://[[user:]password@]host[:port][/db]]

Serves a web interface for a running respite or Redis, on this machine only, and opens it
in the browser. The URL may name any node of a cluster, or a sentinel. Without one, it is
${DEFAULT_URL}.

  -p, --port <n>         The interface's own port (default: a free one)
  --no-open              Only print the address
  --read-only            Refuse every command that could change the server
  --timeout <seconds>    Give up at the start if the server stays silent (default: 30)
  -h, --help             Print this text

${URL_USAGE}`;

const OPTIONS = {
  port: { type: 'string', short: 'p', default: '0' },
  'no-open': { type: 'boolean', default: false },
  'read-only': { type: 'boolean', default: false },
  ...URL_OPTIONS,
} as const;

interface Options {
  readonly target: Target & { readonly db: number | undefined };
  readonly port: number;
  readonly opensBrowser: boolean;
  readonly isReadOnly: boolean;
}

function parseOptions(args: string[], env: NodeJS.ProcessEnv): Options {
  const { values, positionals } = parseArgs({ args, options: OPTIONS, allowPositionals: true });
  const target = positionals.length <= 1 && parseTarget(positionals[0] ?? DEFAULT_URL, values, env);
  if (!target) throw new Error(`Name one server by its URL, such as ${DEFAULT_URL}`);
  const port = parseCount('--port', values.port, 0, 65_535);
  return { target, port, opensBrowser: !values['no-open'], isReadOnly: values['read-only'] };
}

export const runUi = subcommand('ui', USAGE, parseOptions, async ({ target, port, opensBrowser, isReadOnly }) => {
  const { endpoint, db } = target;
  // A wrong address, password or database is better told here than in the page.
  await visit(target, async (connection) => {
    const reply = await connection.send(['PING']);
    if (reply.type === 'error' && /^(NOAUTH|DENIED)/.test(reply.value)) accepted('PING', reply);
    if (db) await ask(connection, 'SELECT', db);
  });
  const backend = new DirectBackend({
    name: urlOf(target),
    seeds: [addressOf(endpoint)],
    dial: (address) => dialSocket(address, endpoint.tls, target),
    prefersHostnames: endpoint.tls !== undefined,
    db,
    isReadOnly,
  });
  const ui = await serveUi(backend, port);
  const stopped = Promise.race([once(process, 'SIGINT'), once(process, 'SIGTERM')]);
  console.log(`The ${isReadOnly ? 'read-only ' : ''}interface for ${urlOf(target)} is at\n\n  ${ui.url}\n`);
  console.log('Anyone on this machine who has that address can use it. Ctrl-C stops it.');
  if (opensBrowser) openBrowser(ui.oneTimeUrl);
  await stopped;
  ui.close();
});

function openBrowser(url: string): void {
  const systemOpener = { darwin: 'open', win32: 'explorer.exe' }[process.platform as string] ?? 'xdg-open';
  // The browser may outlive this process, and has no use for the password.
  const env = { ...process.env, REDISCLI_AUTH: undefined };
  spawn(process.env.BROWSER || systemOpener, [url], { stdio: 'ignore', detached: true, env })
    .on('error', () => console.error('No browser could be started: open the address yourself.'))
    .unref();
}
