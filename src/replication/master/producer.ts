import type { Client } from '../../engine/clients/client.ts';
import type { Executor } from '../../engine/dispatch/executor.ts';
import { ANY_DATABASE, type EffectSink, TO_REPLICAS } from '../../engine/effects/effects.ts';
import { type CommandPart, encodeCommand } from '../../protocol/encode-command.ts';
import { Slice } from '../../protocol/slice.ts';
import type { History } from '../history.ts';

/** Writes a master's effects into its history. A replica has no use for it: it passes on its master's own bytes. */
export class Producer implements EffectSink {
  readonly target = TO_REPLICAS;
  readonly #history: History;
  readonly #executor: Executor;
  readonly #selects: Slice[] = [];
  /** Where each client's last write ends. The latest writer's is kept apart, which spares a pipeline the look-ups. */
  readonly #offsets = new WeakMap<Client, number>();
  #lastWriter: Client | undefined = undefined;
  #lastWriterOffset = 0;
  #selected = ANY_DATABASE;

  constructor(history: History, executor: Executor) {
    this.#history = history;
    this.#executor = executor;
  }

  /** Has the next write name its database, for a reader that starts here. */
  selectAgain(): void {
    this.#selected = ANY_DATABASE;
  }

  accept(dbIndex: number, command: Slice): void {
    this.#append(dbIndex, command);
    const { caller } = this.#executor;
    if (this.#lastWriter && this.#lastWriter !== caller) this.#offsets.set(this.#lastWriter, this.#lastWriterOffset);
    this.#lastWriter = caller;
    this.#lastWriterOffset = this.#history.offset;
  }

  /** Where a client's last write ends in the replication stream. */
  offsetOf(client: Client): number {
    return client === this.#lastWriter ? this.#lastWriterOffset : (this.#offsets.get(client) ?? 0);
  }

  /** Sends a command that is for the replicas alone. */
  send(parts: readonly CommandPart[], dbIndex = ANY_DATABASE): void {
    this.#append(dbIndex, Slice.of(encodeCommand(parts)));
  }

  #append(dbIndex: number, { block, start, end }: Slice): void {
    if (dbIndex !== ANY_DATABASE && dbIndex !== this.#selected) {
      this.#selected = dbIndex;
      this.#history.dbIndex = dbIndex;
      this.#selects[dbIndex] ??= Slice.of(encodeCommand(['SELECT', dbIndex]));
      this.#append(ANY_DATABASE, this.#selects[dbIndex]);
    }
    this.#history.append(block, start, end);
  }
}
