import { startEmbedding } from '../../../src/server/embedding/start-embedding.ts';
import { commandRunner, only } from '../../scripts/command-runner.ts';
import type { Stage } from '../../scripts/stage.ts';
import { describeKeys } from '../stored-keys.ts';
import { type Layout, layoutOf } from './layout.ts';

export interface Measure {
  readonly encoding: string;
  readonly length: number;
  /** As MEMORY USAGE gives it. */
  readonly bytes: number;
}

export interface StoredValue extends Measure {
  readonly name: string;
  readonly type: string;
  readonly layout: Layout | undefined;
  /** One entry for each command that has changed its size. */
  readonly history: readonly Measure[];
}

const MAX_VALUES = 8;
const MAX_HISTORY = 64;

export async function startLayouts(): Promise<Stage<StoredValue[]>> {
  const { server, handle } = await startEmbedding({ listen: false, seed: 1 });
  let values: StoredValue[] = [];
  function measure(): void {
    const keys = describeKeys(server.engine, (value, db) => ({
      type: value.type.name,
      layout: layoutOf(value),
      now: { encoding: value.encoding, length: value.length, bytes: db.usage.memoryBytes(value, 0) },
    }));
    values = keys.slice(0, MAX_VALUES).map(({ now, ...key }) => {
      const past = values.find(({ name }) => name === key.name)?.history ?? [];
      const last = past.at(-1);
      const isSame = last?.length === now.length && last.encoding === now.encoding;
      return { ...key, ...now, history: [...(isSame ? past.slice(0, -1) : past), now].slice(-MAX_HISTORY) };
    });
  }
  return {
    run: commandRunner({ recipients: only(() => handle), afterCommand: measure }),
    async look() {
      measure();
      return values;
    },
    close: handle.close,
  };
}
