import { setTimeout as sleep } from 'node:timers/promises';
import type { RedisConnection } from '../../../platform/redis-connection.ts';
import type { RespValue } from '../../../protocol/reply-parser.ts';
import { ask } from '../../../remote/ask.ts';
import { formatForTerminal, formatRaw } from '../../../remote/format-reply.ts';
import type { ClientOptions } from '../options.ts';
import type { Output } from '../output.ts';
import type { Session } from '../session.ts';

/** Yields the keys of each SCAN, and rests for the interval after every `scansPerRest` of them. */
export async function* scanKeys(
  connection: RedisConnection,
  { pattern, scanCount, intervalMs }: ClientOptions,
  scansPerRest: number,
): AsyncGenerator<RespValue[]> {
  const options = [...(pattern === undefined ? [] : ['MATCH', pattern]), 'COUNT', scanCount];
  for (let cursor = '0', scans = 1; ; scans++) {
    const [next, keys] = (await ask(connection, 'SCAN', cursor, ...options)).value as RespValue[];
    yield keys.value as RespValue[];
    cursor = formatRaw(next);
    if (cursor === '0') return;
    if (intervalMs > 0 && scans % scansPerRest === 0) await sleep(intervalMs);
  }
}

/** `--scan`: one key a line. */
export async function listKeys(session: Session, output: Output, options: ClientOptions): Promise<void> {
  const format = output.form === 'terminal' ? formatForTerminal : formatRaw;
  for await (const keys of scanKeys(await session.connect(), options, 1))
    if (keys.length > 0) await output.write(keys.map((key) => `${format(key)}\n`).join(''));
}
