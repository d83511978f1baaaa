import { parseArgs } from 'node:util';
import { addressOf } from '../../platform/endpoint.ts';
import { bytesText } from '../../remote/analysis/wording.ts';
import type { Responder } from '../../remote/ask.ts';
import { isClusterNode, mastersAmong, membersOf } from '../../remote/cluster-members.ts';
import { parseTarget, type Target, URL_OPTIONS, URL_USAGE, urlOf } from '../remote/target.ts';
import { visit } from '../remote/visit.ts';
import { subcommand } from '../subcommand.ts';
import { saveDump } from './save.ts';

const USAGE = `Usage: respite backup [options] redis://[[user:]password@]host[:port] <file>

Saves every database of a running respite or Redis, as of one moment, in an RDB file.
An earlier file is replaced only by a whole dump. The file - is standard output.
A node of a cluster holds only its own shard's keys: back up each master to a file of its own.

  --timeout <seconds>    Give up on a server that stays silent (default: 30)
  -h, --help             Print this text

${URL_USAGE}`;

interface BackupOptions {
  readonly target: Target;
  readonly file: string;
}

function parseBackupOptions(args: string[], env: NodeJS.ProcessEnv): BackupOptions {
  const { values, positionals } = parseArgs({ args, options: URL_OPTIONS, allowPositionals: true });
  const [url = '', file] = positionals;
  const target = parseTarget(url, values, env);
  if (!target || !file || positionals.length > 2) throw new Error('Give a redis:// URL, and then the file to write');
  return { target, file };
}

function backUp({ target, file }: BackupOptions): Promise<void> {
  return visit(target, async (connection, heard) => {
    const warning = (await isClusterNode(connection)) && (await describeOtherShards(connection));
    const sizeBytes = await saveDump(connection, file, { heard });
    if (file !== '-') console.log(`Saved ${urlOf(target)} to ${file} (${bytesText(sizeBytes)})`);
    if (warning) console.error(warning);
  });
}

/** Undefined if this node's shard is the only one. */
async function describeOtherShards(node: Responder): Promise<string | undefined> {
  const warning = "This server is one node of a cluster, and the dump holds only its own shard's keys.";
  const members = await membersOf(node).catch(() => undefined);
  if (!members) return `${warning} Back up the other masters too.`;
  const [{ id, masterId = id }] = members;
  const others = mastersAmong(members).filter((master) => master.id !== masterId);
  if (others.length === 0) return undefined;
  return `${warning} Back up the other masters too: ${others.map(({ ip, port }) => addressOf({ host: ip, port })).join(', ')}`;
}

export const runBackup = subcommand('backup', USAGE, parseBackupOptions, backUp);
