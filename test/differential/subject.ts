import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { RedisConnection } from '../../src/platform/redis-connection.ts';
import { readInfo } from '../support/replies.ts';
import { type Executable, ServerProcess } from '../support/server-process.ts';
import { NoReply } from './link.ts';

export const RESTARTS = ['AOF', 'AOF after kill -9', 'RDB', 'RDB after kill -9'] as const;
export type Restart = (typeof RESTARTS)[number];

export const DEBUGGABLE = ['--enable-debug-command', 'yes'];
/** The log is rewritten often, so that rewrites overlap with every kind of command. */
const MASTER_ARGS = ['--auto-aof-rewrite-min-size', '512kb', '--repl-diskless-sync-delay', '0'];
const PATIENCE_MS = 50_000;

/** The server under test, with its files and its replica. */
export class Subject {
  master!: ServerProcess;
  replica!: ServerProcess;
  readonly #executable: Executable;
  readonly #args: string[];
  readonly #dir = mkdtempSync(join(tmpdir(), 'respite-'));
  #admin!: RedisConnection;
  #replicaAdmin!: RedisConnection;

  private constructor(executable: Executable, args: string[]) {
    this.#executable = executable;
    this.#args = [...DEBUGGABLE, ...args];
  }

  static async start(executable: Executable, ...args: string[]): Promise<Subject> {
    const subject = new Subject(executable, args);
    subject.replica = await ServerProcess.start(executable, { args: subject.#args });
    subject.#replicaAdmin = await subject.replica.connect();
    await subject.#startMaster(['--appendonly', 'yes']);
    return subject;
  }

  get log(): string {
    return `${this.master.log}\nThe replica:\n${this.replica.log}`;
  }

  /** Ends the master, and starts another on its files with these settings. */
  async restart(how: Restart, settings: string[][]): Promise<void> {
    const fromDump = how.startsWith('RDB');
    const isKilled = how.endsWith('kill -9');
    if (fromDump && isKilled) await this.#saveInBackground();
    else if (fromDump) await this.#admin.call('CONFIG', 'SET', 'save', '3600 1');
    // Whoever takes the master's port next must not get a replica.
    await this.#replicaAdmin.call('REPLICAOF', 'NO', 'ONE');
    await this.master.stop(isKilled ? 'SIGKILL' : 'SIGTERM');
    const directives = settings.flatMap(([name, value]) => [`--${name}`, value]);
    await this.#startMaster(['--appendonly', fromDump ? 'no' : 'yes', ...directives]);
    await this.#admin.call('CONFIG', 'SET', 'appendonly', 'yes');
    await this.#untilNothingIsSaved();
  }

  untilReplicated(): Promise<void> {
    return until('the replica to catch up', async () => {
      const master = await readInfo(this.#admin, 'replication');
      const replica = await readInfo(this.#replicaAdmin, 'replication');
      const isLinked = replica.master_link_status === 'up' && replica.master_replid === master.master_replid;
      return isLinked && Number(replica.master_repl_offset) >= Number(master.master_repl_offset);
    });
  }

  async stop(): Promise<void> {
    await Promise.all([this.master.stop('SIGKILL'), this.replica.stop('SIGKILL')]);
    rmSync(this.#dir, { recursive: true, force: true });
  }

  async #startMaster(directives: string[]): Promise<void> {
    const args = [...this.#args, ...MASTER_ARGS, ...directives];
    this.master = await ServerProcess.start(this.#executable, { args, dir: this.#dir });
    this.#admin = await this.master.connect();
    await this.#replicaAdmin.call('REPLICAOF', '127.0.0.1', this.master.port);
  }

  async #saveInBackground(): Promise<void> {
    await until('BGSAVE to start', async () => (await this.#admin.send(['BGSAVE'])).type !== 'error');
    await this.#untilNothingIsSaved();
  }

  #untilNothingIsSaved(): Promise<void> {
    return until('a save to end', async () => {
      const info = await readInfo(this.#admin, 'persistence');
      return [info.rdb_bgsave_in_progress, info.aof_rewrite_in_progress, info.aof_rewrite_scheduled].join('') === '000';
    });
  }
}

async function until(what: string, holds: () => Promise<boolean>): Promise<void> {
  const deadlineMs = performance.now() + PATIENCE_MS;
  while (!(await holds())) {
    if (performance.now() > deadlineMs) throw new NoReply(`waited in vain for ${what}`);
    await sleep(10);
  }
}
