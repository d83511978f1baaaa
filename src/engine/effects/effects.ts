import type { Args, Part } from '../../protocol/args.ts';
import { Reply } from '../../protocol/reply.ts';
import { Slice } from '../../protocol/slice.ts';

/** Where effects go, as bits. */
export const TO_AOF = 1;
export const TO_REPLICAS = 2;
export const TO_ALL = TO_AOF | TO_REPLICAS;

/** Stands for the database of a command that needs none selected. */
export const ANY_DATABASE = -1;

export interface EffectSink {
  readonly target: typeof TO_AOF | typeof TO_REPLICAS;
  /** Takes one command in RESP, borrowed. */
  accept(dbIndex: number, command: Slice): void;
}

const MULTI = Slice.of('*1\r\n$5\r\nMULTI\r\n');
const EXEC = Slice.of('*1\r\n$4\r\nEXEC\r\n');
/** Beside an effect's targets: it stands for the command that made it, and not for an expiry or the like. */
const IS_OWN = 4;
/** For each pending effect: its database, its targets and where it ends. */
const RECORD_FIELDS = 3;
const INITIAL_RECORDS = 16;
const KEPT_BUFFER_BYTES = 1024 * 1024;

/**
 * The one stream of deterministic commands that reproduces every change, for the AOF and the replicas.
 *
 * A write that changed something is propagated as it was called. One that is not deterministic, or not
 * known to Redis 7.0, says what to send `instead`. While nobody listens, all of this costs nothing.
 */
export class Effects {
  /** Where the effects from now on may go. A replay narrows it. */
  targets = TO_ALL;
  /** The running script's own choice among those. */
  scriptTargets = TO_ALL;
  /** How the deletion of an expired key is propagated. */
  expiryCommand: 'DEL' | 'UNLINK' = 'DEL';
  /** How often effects have left: a position in the stream. It stands still while nobody listens. */
  commitCount = 0;
  /** DEBUG has changed the data without any effect, so the stream no longer reproduces it. */
  wereBypassed = false;
  #sinks: readonly EffectSink[] = [];
  /** The effects of the running command, script or transaction, which leave together. */
  readonly #pending = new Reply();
  #records = new Int32Array(INITIAL_RECORDS * RECORD_FIELDS);
  #recordCount = 0;
  /** The last effect has no header yet, since `add` may extend it. */
  #openAt = 0;
  #openParts = 0;
  #dbIndex = 0;
  #isReplaced = false;
  #firstRecordOfCommand = 0;
  readonly #command = new Slice();

  /** Whether anything consumes effects, for a handler that would do work only to describe them. */
  get isHeard(): boolean {
    return this.#sinks.length > 0;
  }

  /** How much the running command, script or transaction has produced so far. */
  get pendingBytes(): number {
    return this.#pending.position;
  }

  attach(sink: EffectSink): void {
    this.#sinks = [...this.#sinks, sink];
  }

  detach(sink: EffectSink): void {
    this.#sinks = this.#sinks.filter((other) => other !== sink);
  }

  /** Propagates this in place of the running command. It may be called more than once. */
  instead(...parts: Part[]): void {
    this.#isReplaced = true;
    if (!this.isHeard) return;
    this.also(this.#dbIndex, parts);
    this.#records[(this.#recordCount - 1) * RECORD_FIELDS + 1] |= IS_OWN;
  }

  /** Adds an argument to the effect that was started last. The bytes are copied at once. */
  add(part: Part): void {
    if (this.#openParts === 0) return;
    if (typeof part === 'object') this.#pending.bulk(part);
    else if (typeof part === 'string') this.#pending.text(part);
    else this.#pending.bulkInteger(part);
    this.#openParts++;
  }

  /** Propagates nothing for the running command, even if it changed something. */
  none(): void {
    this.#isReplaced = true;
  }

  /** Propagates the running command as it was called, even if it changed nothing. */
  verbatim(args: Args, targets = TO_ALL): void {
    this.#isReplaced = true;
    if (!this.isHeard) return;
    this.#seal();
    const frame = args.frame(this.#command);
    if (frame) {
      this.#pending.encoded(frame);
    } else {
      this.#pending.array(args.count);
      for (let i = 0; i < args.count; i++) this.#pending.bulk(args.at(i));
    }
    this.#record(this.#dbIndex, targets);
  }

  /** Propagates a change that is not the running command's own, such as an expiry. */
  also(dbIndex: number, parts: readonly Part[]): void {
    if (!this.isHeard) return;
    this.#seal();
    this.#record(dbIndex, TO_ALL);
    this.#openAt = this.#pending.position;
    // Counted from 1, so that 0 can mean that no effect is open.
    this.#openParts = 1;
    for (const part of parts) this.add(part);
  }

  // For the dispatcher.

  beginCommand(dbIndex: number): void {
    this.#dbIndex = dbIndex;
    this.#isReplaced = false;
    this.#firstRecordOfCommand = this.#recordCount;
  }

  /** Takes back what the running command has asked to be propagated `instead`, and does not propagate the command. */
  withdraw(): void {
    this.#isReplaced = true;
    for (let record = this.#firstRecordOfCommand; record < this.#recordCount; record++) {
      const targets = record * RECORD_FIELDS + 1;
      if (this.#records[targets] & IS_OWN) this.#records[targets] = 0;
    }
  }

  /** The running command changed something. */
  endWrite(args: Args): void {
    if (!this.#isReplaced) this.verbatim(args);
  }

  /** Hands over what is pending, as a transaction if it is several commands and `atomically` is set. */
  commit(atomically: boolean): void {
    if (this.#recordCount === 0) return;
    this.#seal();
    this.commitCount++;
    const wraps = atomically && this.#recordCount > 1;
    for (const sink of this.#sinks) this.#deliver(sink, wraps);
    this.#recordCount = 0;
    const { buffer } = this.#pending;
    buffer.length = 0;
    if (buffer.capacity > KEPT_BUFFER_BYTES) {
      buffer.release();
      this.#records = new Int32Array(INITIAL_RECORDS * RECORD_FIELDS);
      this.#command.point(buffer.block, 0, 0);
    }
  }

  #deliver(sink: EffectSink, wraps: boolean): void {
    const records = this.#records;
    let delivered = 0;
    for (let at = 0, start = 0; at < this.#recordCount * RECORD_FIELDS; start = records[at + 2], at += RECORD_FIELDS) {
      if ((records[at + 1] & sink.target) === 0) continue;
      if (delivered++ === 0 && wraps) sink.accept(ANY_DATABASE, MULTI);
      sink.accept(records[at], this.#command.point(this.#pending.buffer.block, start, records[at + 2]));
    }
    if (delivered > 0 && wraps) sink.accept(ANY_DATABASE, EXEC);
  }

  #record(dbIndex: number, targets: number): void {
    const at = this.#recordCount++ * RECORD_FIELDS;
    if (at === this.#records.length) this.#growRecords();
    this.#records[at] = dbIndex;
    this.#records[at + 1] = targets & this.targets & this.scriptTargets;
    this.#records[at + 2] = this.#pending.position;
  }

  #growRecords(): void {
    const records = new Int32Array(2 * this.#records.length);
    records.set(this.#records);
    this.#records = records;
  }

  #seal(): void {
    if (this.#openParts > 0) {
      this.#pending.array(this.#openParts - 1, this.#openAt);
      this.#records[this.#recordCount * RECORD_FIELDS - 1] = this.#pending.position;
      this.#openParts = 0;
    }
    if (this.#pending.overflowed) throw new Error('the effects of one command or transaction exceed 2 GiB');
  }
}
