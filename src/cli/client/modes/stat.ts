import { setTimeout as sleep } from 'node:timers/promises';
import type { RespValue } from '../../../protocol/reply-parser.ts';
import { accepted, countKeys, fieldsIn } from '../../../remote/ask.ts';
import type { ClientOptions } from '../options.ts';
import type { Output } from '../output.ts';
import type { Session } from '../session.ts';

const DEFAULT_INTERVAL_MS = 1000;
const LINES_PER_HEADING = 20;
const HEADING = `------- data ------ --------------------- load -------------------- - child -
keys       mem      clients blocked requests            connections          \n`;
const COLUMN_WIDTHS = [11, 9, 8, 8, 20, 12];
const ACTIVITIES = Object.entries({ rdb_bgsave_in_progress: 'SAVE', aof_rewrite_in_progress: 'AOF', loading: 'LOAD' });

/** `--stat`: a line of figures for every interval, until the user stops it. It outlasts a restart of the server. */
export async function showStats(session: Session, output: Output, options: ClientOptions): Promise<void> {
  const intervalMs = options.intervalMs || DEFAULT_INTERVAL_MS;
  let lastRequests: number | undefined;
  await session.connect();
  for (let line = 0; ; line++) {
    const info = fieldsIn(accepted('INFO', await readInfo(session, intervalMs)));
    const requests = Number(info.get('total_commands_processed'));
    const cells = [
      countKeys(info),
      memoryText(Number(info.get('used_memory'))),
      info.get('connected_clients'),
      info.get('blocked_clients'),
      `${requests} (+${Math.max(0, requests - (lastRequests ?? requests))})`,
      info.get('total_connections_received'),
    ].map((cell, at) => `${cell} `.padEnd(COLUMN_WIDTHS[at]));
    const activities = ACTIVITIES.filter(([field]) => info.get(field) === '1').map(([, label]) => label);
    await output.write(`${line % LINES_PER_HEADING === 0 ? HEADING : ''}${cells.join('')}${activities.join('+')}\n`);
    lastRequests = requests;
    await sleep(intervalMs);
  }
}

async function readInfo(session: Session, retryMs: number): Promise<RespValue> {
  for (let attempt = 0; ; attempt++) {
    try {
      return await (await session.connect()).send(['INFO']);
    } catch (error) {
      if (attempt === 0) console.error(`${(error as Error).message}. Reconnecting...`);
      await sleep(retryMs);
    }
  }
}

function memoryText(bytes: number): string {
  const power = Math.floor(Math.log2(Math.max(1, bytes)) / 10);
  return power === 0 ? `${bytes}B` : `${(bytes / 1024 ** power).toFixed(2)}${' KMGTP'[power]}`;
}
