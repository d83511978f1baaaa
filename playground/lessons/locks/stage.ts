import { createServer } from '../../../src/index.ts';
import { createLocks } from '../../../src/toolkit/index.ts';
import { runProgram } from '../../scripts/program-runner.ts';
import { sleep } from '../../scripts/sleep.ts';
import type { Audience, Stage } from '../../scripts/stage.ts';
import { Process } from './process.ts';
import type { Timeline } from './timeline.ts';

const SAMPLE_MS = 25;
const MAX_SAMPLES = 1200;
/** One script, so that the owner and the TTL are of the same moment. */
const READ_LOCK = `local key = redis.call('KEYS', 'lock*')[1]
return key and { redis.call('GET', key), redis.call('PTTL', key) } or {}`;

/** Processes that compete for a lock in Redis, in order to write to a store outside it. */
export async function startLockHolders(): Promise<Stage<Timeline>> {
  const server = await createServer({ listen: false });
  // The first script loads Lua, which would look like a wait for the lock.
  await createLocks(server).withLock('warm-up', {}, () => server.call('EVAL', READ_LOCK, 0));
  const timeline: Timeline = { nowMs: 0, processes: [], lock: [], writes: [] };
  const processes: Process[] = [];
  let startMs: number | undefined;
  const nowMs = (): number => {
    startMs ??= performance.now();
    return performance.now() - startMs;
  };

  async function sample(): Promise<void> {
    if (processes.length === 0 || timeline.lock.length >= MAX_SAMPLES) return;
    const [value = '', ttlMs = 0] = await server.call<[string?, number?]>('EVAL', READ_LOCK, 0);
    timeline.nowMs = nowMs();
    timeline.lock.push({
      atMs: timeline.nowMs,
      owner: processes.find(({ sentWords }) => ttlMs !== 0 && sentWords.has(value))?.name,
      ttlMs,
    });
  }

  async function start(audience: Audience, name: string, program: (me: Process) => unknown): Promise<void> {
    const me = new Process(String(name), server, nowMs);
    processes.push(me);
    timeline.processes.push(me.lane);
    try {
      await program(me);
    } catch (error) {
      me.lane.error = (error as Error).name;
      audience.print({ kind: 'error', who: me.name, text: String(error) });
    }
    me.lane.toMs = nowMs();
  }

  /** With a token, it does what `UPDATE … WHERE token <= $1` does. */
  function write(audience: Audience, { name }: Process, token?: number): boolean {
    const isAccepted = token === undefined || timeline.writes.every((earlier) => (earlier.token ?? 0) <= token);
    timeline.writes.push({ atMs: nowMs(), writer: name, token, isAccepted });
    const text = `store.write${token === undefined ? '' : ` with token ${token}`}: ${isAccepted ? 'OK' : 'refused'}`;
    audience.print({ kind: isAccepted ? 'reply' : 'error', who: name, text });
    return isAccepted;
  }

  return {
    async run(script, audience) {
      const running: Promise<void>[] = [];
      const scope = {
        start: (name: string, program: (me: Process) => unknown) => void running.push(start(audience, name, program)),
        store: { write: write.bind(undefined, audience) },
      };
      let isOver = false;
      const play = async (): Promise<void> => {
        try {
          await runProgram(script, scope, audience);
          for (const process of running) await process;
        } finally {
          isOver = true;
        }
      };
      const watch = async (): Promise<void> => {
        while (!isOver) await sleep(SAMPLE_MS).then(sample);
      };
      await Promise.all([play(), watch()]);
    },
    look: async () => timeline,
    close: server.close,
  };
}
