import type { Responder } from '../ask.ts';
import { toPlain } from '../plain-reply.ts';
import type { Words } from './backend.ts';

/** A row of COMMAND INFO. */
type Row = [
  name: string,
  arity: string,
  flags: string[],
  ...positions: [string, string, string],
  categories?: string[],
  tips?: unknown,
  keySpecs?: unknown,
  subcommands?: Row[],
];

/**
 * These change nothing beyond their own connection, but lack the flag `readonly`, which is about keys. CONFIG GET and
 * ACL LIST are left out, since a password would let its reader write.
 */
const HARMLESS = new Set(
  `ping echo time info role select asking readonly multi exec discard watch unwatch monitor subscribe psubscribe
  ssubscribe lastsave command command|count command|docs command|getkeys command|info command|list
  acl|whoami acl|cat client|getname client|id client|info client|list cluster|countkeysinslot cluster|getkeysinslot
  cluster|info cluster|keyslot cluster|links cluster|myid cluster|nodes cluster|replicas cluster|shards cluster|slots
  cluster|slot-stats commandlog|get commandlog|len function|list function|stats hotkeys|get latency|doctor
  latency|histogram latency|history latency|latest memory|doctor memory|stats module|list pubsub|channels
  pubsub|numpat pubsub|numsub pubsub|shardchannels pubsub|shardnumsub script|exists sentinel|get-master-addr-by-name
  sentinel|master sentinel|masters sentinel|replicas sentinel|sentinels slowlog|get slowlog|len`.split(/\s+/),
);

/** Some versions of Redis's query engine flag commands such as FT.DROPINDEX as `readonly`, since they name no key. */
const SEARCH_READS =
  /^ft\.(_list|aggregate|cursor|dictdump|explain|explaincli|hybrid|info|profile|search|spellcheck|sugget|suglen|syndump|tagvals)\b/;

/**
 * Tells whether a command only reads, by one server's own account of it. What the server does not know or will not
 * describe counts as a write. Scripts pass only as EVAL_RO and FCALL_RO, in which the server itself refuses writes.
 */
export class ReadOnlyRule {
  readonly #server: Responder;
  readonly #rows = new Map<string, Promise<Row | undefined>>();

  constructor(server: Responder) {
    this.#server = server;
  }

  async allows([name = '', subcommand]: Words): Promise<boolean> {
    const command = /^[\w.-]{1,64}$/.test(name) ? await this.#rowOf(name.toLowerCase()) : undefined;
    const subcommands = subcommand === undefined ? [] : (command?.[9] ?? []);
    const fullName = `${name}|${subcommand}`.toLowerCase();
    const row = subcommands.length > 0 ? subcommands.find(([each]) => each.toLowerCase() === fullName) : command;
    return row !== undefined && onlyReads(row);
  }

  #rowOf(name: string): Promise<Row | undefined> {
    const ask = async (): Promise<Row | undefined> => {
      const reply = await this.#server.send(['COMMAND', 'INFO', name]);
      const [row] = reply.type === 'array' ? (toPlain(reply) as unknown as (Row | null)[]) : [];
      if (!row) this.#rows.delete(name);
      return row ?? undefined;
    };
    const row = this.#rows.get(name) ?? ask();
    this.#rows.set(name, row);
    return row;
  }
}

function onlyReads([fullName, , flags, , , , categories = []]: Row): boolean {
  const name = fullName.toLowerCase();
  if (HARMLESS.has(name) || name.endsWith('|help')) return true;
  if (/^_?ft\./.test(name) && !SEARCH_READS.test(name)) return false;
  return (
    flags.includes('readonly') && !flags.includes('write') && !flags.includes('admin') && !categories.includes('@write')
  );
}
