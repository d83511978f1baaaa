import { arch, cpus } from 'node:os';
import { parseArgs } from 'node:util';
import { RESPITE, ServerProcess } from '../../test/support/server-process.ts';
import { markdown } from '../markdown.ts';
import { CASES } from './cases.ts';

const USAGE = `Usage: npm run bench:toolkit -- [options] [case ...]

Measures respite/toolkit beside other libraries.

  --quick         A tenth of the requests
  --server PATH   Run on this redis-server instead of respite

Cases: ${Object.keys(CASES).join(' ')}`;
const REDLOCK_NODES = 5;

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { quick: { type: 'boolean' }, server: { type: 'string' }, help: { type: 'boolean' } },
});
if (values.help || positionals.some((name) => !Object.hasOwn(CASES, name))) {
  console.log(USAGE);
  process.exit(values.help ? 0 : 1);
}

// An exit, unlike death by signal, takes the running servers with it.
for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => process.exit(1));
console.log(`Node ${process.version}, ${cpus().length} ${arch()} cores, on ${values.server ?? 'respite'}.`);
for (const name of positionals.length > 0 ? positionals : Object.keys(CASES)) {
  const start = (): Promise<ServerProcess> => ServerProcess.start(values.server ? [values.server] : RESPITE);
  const servers = await Promise.all(Array.from({ length: name === 'locks' ? REDLOCK_NODES : 1 }, start));
  const urls = servers.map(({ port }) => `redis://127.0.0.1:${port}`);
  for (const table of await CASES[name](urls, values.quick ? 0.1 : 1)) console.log(`\n${markdown(table)}`);
  await Promise.all(servers.map((server) => server.stop('SIGKILL')));
}
