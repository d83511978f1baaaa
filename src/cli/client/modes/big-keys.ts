import type { RedisConnection } from '../../../platform/redis-connection.ts';
import type { RespValue } from '../../../protocol/reply-parser.ts';
import { accepted, ask } from '../../../remote/ask.ts';
import { formatForTerminal, formatRaw } from '../../../remote/format-reply.ts';
import { LENGTHS } from '../../../remote/lengths.ts';
import type { ClientOptions } from '../options.ts';
import type { Output } from '../output.ts';
import type { Session } from '../session.ts';
import { scanKeys } from './scan.ts';

// The wording is that of redis-cli 8, since scripts read it.

const SCANS_PER_REST = 100;
const KEYS_PER_PROGRESS_LINE = 1_000_000;
const INTRODUCTION = `
# Scanning the entire keyspace to find biggest keys as well as
# average sizes per key type.  You can use -i 0.1 to sleep 0.1 sec
# per 100 SCAN commands (not usually needed).

`;

interface MeasuredKey {
  readonly name: RespValue;
  readonly type: string;
  readonly size: number;
}

interface TypeTotals {
  keys: number;
  size: number;
  biggest?: MeasuredKey;
}

/** `--bigkeys`: the longest key of each type, and each type's average length. */
export async function findBigKeys(session: Session, output: Output, options: ClientOptions): Promise<void> {
  const connection = await session.connect();
  // This lets a cluster's replica answer. Any other server may refuse it.
  await connection.send(['READONLY']);
  const expectedKeys = Number((await ask(connection, 'DBSIZE')).value);
  // As in redis-cli, the newer types are listed only if they are met.
  const listed = [...LENGTHS.keys()].filter((type) => type !== 'array');
  const types = new Map<string, TypeTotals>(listed.map((type) => [type, { keys: 0, size: 0 }]));
  let keyCount = 0;
  let nameBytes = 0;
  await output.write(INTRODUCTION);
  for await (const names of scanKeys(connection, options, SCANS_PER_REST)) {
    const progress = `[${percentText(keyCount, expectedKeys)}]`;
    for (const key of await Promise.all(names.map((name) => measure(connection, name)))) {
      if (!key) continue;
      const totals = types.get(key.type) ?? { keys: 0, size: 0 };
      types.set(key.type, totals);
      totals.keys++;
      totals.size += key.size;
      nameBytes += formatRaw(key.name).length;
      if (key.size > (totals.biggest?.size ?? 0)) {
        totals.biggest = key;
        const found = `found so far ${formatForTerminal(key.name)} with ${sizeText(key.type, key.size)}`;
        await output.write(`${progress} Biggest ${key.type.padEnd(6)} ${found}\n`);
      }
      if (++keyCount % KEYS_PER_PROGRESS_LINE === 0)
        await output.write(`${progress} Sampled ${keyCount} keys so far\n`);
    }
  }
  await output.write(summarize(types, keyCount, nameBytes));
}

/** Undefined for a key that has gone, or changed its type, since the scan. */
async function measure(connection: RedisConnection, name: RespValue): Promise<MeasuredKey | undefined> {
  const key = name.value as Uint8Array;
  const type = formatRaw(await ask(connection, 'TYPE', key));
  const command = LENGTHS.get(type)?.command;
  if (!command) return type === 'none' ? undefined : { name, type, size: 0 };
  const reply = await connection.send([command, key]);
  if (reply.type === 'error' && reply.value.startsWith('WRONGTYPE')) return undefined;
  return { name, type, size: Number(accepted(command, reply).value) };
}

function summarize(types: ReadonlyMap<string, TypeTotals>, keyCount: number, nameBytes: number): string {
  const biggest = [...types.values()]
    .flatMap((totals) => totals.biggest ?? [])
    .map(
      ({ name, type, size }) =>
        `Biggest ${type.padStart(6)} found ${formatForTerminal(name)} has ${sizeText(type, size)}\n`,
    );
  const averages = Array.from(types, ([type, { keys, size }]) => {
    const share = `${percentText(keys, keyCount)} of keys`;
    return `${keys} ${type}s with ${sizeText(type, size)} (${share}, avg size ${averageText(size, keys)})\n`;
  });
  return `
-------- summary -------

Sampled ${keyCount} keys in the keyspace!
Total key length in bytes is ${nameBytes} (avg len ${averageText(nameBytes, keyCount)})

${biggest.join('')}
${averages.join('')}`;
}

function sizeText(type: string, size: number): string {
  return `${size} ${LENGTHS.get(type)?.unit ?? '?'}`;
}

function averageText(total: number, count: number): string {
  return (count === 0 ? 0 : total / count).toFixed(2);
}

function percentText(part: number, whole: number): string {
  return `${averageText(100 * part, whole).padStart(5, '0')}%`;
}
