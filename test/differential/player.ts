import { DATABASES } from './draw.ts';
import type { Words } from './family.ts';
import { NoReply } from './link.ts';
import { type Mismatch, Pair } from './pair.ts';
import type { Audit, CommandStep, Scenario, Step } from './sequence.ts';
import { settingsOf } from './settings.ts';
import { note } from './shape.ts';
import type { Subject } from './subject.ts';

export interface Difference extends Mismatch {
  /** The steps that lead to it, with the one that shows it. */
  history: Step[];
}

export const NO_REPLY = 'no reply';

const READERS: Record<string, (key: string) => Words> = {
  string: (key) => ['GET', key],
  list: (key) => ['LRANGE', key, '0', '-1'],
  hash: (key) => ['HGETALL', key],
  set: (key) => ['SMEMBERS', key],
  zset: (key) => ['ZRANGE', key, '0', '-1', 'WITHSCORES'],
  stream: (key) => ['XINFO', 'STREAM', key, 'FULL', 'COUNT', '0'],
};
/** The strings of a crowd are left to the digest. */
const OUTSIDE_THE_CROWD = '[^c]*';

/** Plays a scenario once, on the server under test and on the reference. */
export class Player {
  readonly #subject: Subject;
  readonly #referencePort: number;
  readonly #scenario: Scenario;
  readonly #modern: boolean;
  #pair: Pair;

  constructor(subject: Subject, referencePort: number, scenario: Scenario, modern: boolean) {
    this.#subject = subject;
    this.#referencePort = referencePort;
    this.#scenario = scenario;
    this.#modern = modern;
    this.#pair = this.#pairWith(subject.master.port, false);
  }

  /** The first difference. */
  async play(): Promise<Difference | undefined> {
    const { steps } = this.#scenario;
    let end = 0;
    try {
      await this.#prepare([['FLUSHALL']]);
      await this.#subject.untilReplicated();
      for (let start = 0; start < steps.length; start = end) {
        const first = steps[end++];
        while ('words' in first && (steps[end] as CommandStep | undefined)?.pipelined) end++;
        const [mismatch, index = 0] =
          'words' in first
            ? await this.#pipeline(steps.slice(start, end) as CommandStep[])
            : [await this.#audit(first)];
        if (mismatch) return { ...mismatch, history: steps.slice(0, start + index + 1) };
      }
      return undefined;
    } catch (error) {
      if (!(error instanceof NoReply)) throw error;
      return { words: [], subject: note(error.message, NO_REPLY), reference: note(''), history: steps.slice(0, end) };
    } finally {
      this.#pair.close();
    }
  }

  #pairWith(port: number, reloaded: boolean): Pair {
    return new Pair(port, this.#referencePort, { resp3: this.#scenario.resp3, modern: this.#modern, reloaded });
  }

  /** Levels what is not data. */
  async #prepare(more: Words[]): Promise<void> {
    const settings = settingsOf(this.#scenario, this.#modern).map((setting) => ['CONFIG', 'SET', ...setting]);
    const resets = ['SLOWLOG RESET', 'ACL DELUSER tester', 'DEBUG SET-ACTIVE-EXPIRE 0'].map((line) => line.split(' '));
    const replica = this.#pairWith(this.#subject.replica.port, true);
    await replica.tell(settings).finally(() => replica.close());
    // Redis notices that a blocked client has timed out only so many times a second.
    await this.#pair.reference.send('CONFIG', 'SET', 'hz', '500');
    await this.#pair.tell([...settings, ...resets, ...more]);
    if (this.#scenario.events) await this.#pair.subscribeToEvents();
  }

  async #pipeline(steps: CommandStep[]): Promise<[Mismatch | undefined, number]> {
    const found = await this.#pair.compare(steps.map(({ words }) => words));
    return found ?? [this.#scenario.events ? await this.#pair.compareEvents() : undefined, steps.length - 1];
  }

  async #audit({ restart }: Audit): Promise<Mismatch | undefined> {
    const discarded = await this.#pair.compare([['DISCARD']]);
    const mismatch = discarded?.[0] ?? (await compareData(this.#pair)) ?? (await this.#onReplica(compareData));
    if (mismatch) return mismatch;
    if (!restart) return (await compareDigests(this.#pair)) ?? this.#onReplica(compareDigests);
    this.#pair.close();
    await this.#subject.restart(restart, settingsOf(this.#scenario, this.#modern));
    this.#pair = this.#pairWith(this.#subject.master.port, true);
    await this.#prepare([]);
    return from('after the restart', (await compareData(this.#pair)) ?? (await compareDigests(this.#pair)));
  }

  async #onReplica(compare: (pair: Pair) => Promise<Mismatch | undefined>): Promise<Mismatch | undefined> {
    await this.#subject.untilReplicated();
    const pair = this.#pairWith(this.#subject.replica.port, true);
    return from('on the replica', await compare(pair).finally(() => pair.close()));
  }
}

async function compareDigests(pair: Pair): Promise<Mismatch | undefined> {
  return (await pair.compare([['DEBUG', 'DIGEST']]))?.[0];
}

/** Reads all that the reference holds, on both servers. It ends in the first database. */
async function compareData(pair: Pair): Promise<Mismatch | undefined> {
  for (let db = DATABASES - 1; db >= 0; db--) {
    await pair.tell([['SELECT', String(db)]]);
    const reads: Words[] = [['KEYS', OUTSIDE_THE_CROWD], ['DBSIZE']];
    for (const [type, reader] of Object.entries(READERS)) {
      for (const key of await pair.reference.keysOfType(type, type === 'string' ? OUTSIDE_THE_CROWD : '*'))
        reads.push(reader(key), ['PEXPIRETIME', key]);
    }
    const found = await pair.compare(reads);
    if (found) return found[0];
  }
  return undefined;
}

function from(place: string, mismatch: Mismatch | undefined): Mismatch | undefined {
  return mismatch && { ...mismatch, words: [place, ...mismatch.words] };
}
