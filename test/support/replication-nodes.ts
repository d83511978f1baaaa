import { expect, onTestFinished } from 'vitest';
import type { CommandPart } from '../../src/protocol/encode-command.ts';
import { Random } from '../../src/structures/random.ts';
import { mixedWrite } from './mixed-writes.ts';
import { plain, readInfo } from './replies.ts';
import { type Executable, ServerProcess, type StartOptions } from './server-process.ts';

// Servers of any make, as processes that replicate each other.

export const PATIENCE = { timeout: 30_000 };
/** Redis 7.0 has neither Bloom filters nor TTLs on fields. */
const NOT_PORTABLE = ['BF.MADD', 'HSETEX', 'HEXPIRE'];

export async function start(executable: Executable, { args = [], ...options }: StartOptions = {}) {
  const common = [
    '--enable-debug-command',
    'yes',
    '--repl-diskless-sync-delay',
    '0',
    '--propagation-error-behavior',
    'panic',
  ];
  const server = await ServerProcess.start(executable, { ...options, args: [...common, ...args] });
  onTestFinished(async () => void (await server.stop('SIGKILL')));
  return attach(server);
}

/** For a server that is running already. */
export async function attach(server: ServerProcess) {
  const connection = await server.connect();
  const random = new Random(server.port);
  return {
    server,
    call: async (...command: CommandPart[]) => plain(await connection.call(...command)),
    info: () => readInfo(connection),
    async write(count: number) {
      const commands = Array.from({ length: count }, () => mixedWrite(random));
      await Promise.all(
        commands.filter(([name]) => !NOT_PORTABLE.includes(name as string)).map(connection.send, connection),
      );
    },
  };
}

export type Node = Awaited<ReturnType<typeof start>>;

export const follow = (replica: Node, master: Node) => replica.call('REPLICAOF', '127.0.0.1', master.server.port);

export async function untilCaughtUp(master: Node, replica: Node) {
  // A master takes a new ID with its first replica.
  await expect.poll(replica.info, PATIENCE).toMatchObject({ master_link_status: 'up' });
  const { master_replid, master_repl_offset } = await master.info();
  await expect.poll(replica.info, PATIENCE).toMatchObject({ master_replid });
  await expect
    .poll(async () => Number((await replica.info()).slave_repl_offset), PATIENCE)
    .toBeGreaterThanOrEqual(Number(master_repl_offset));
}

export async function expectCopies(master: Node, ...replicas: Node[]) {
  for (const replica of replicas) {
    await untilCaughtUp(master, replica);
    expect(await replica.call('DEBUG', 'DIGEST')).toBe(await master.call('DEBUG', 'DIGEST'));
  }
}
