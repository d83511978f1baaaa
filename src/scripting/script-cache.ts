import { sha1Hex } from '#runtime/hashes';
import type { LuaState } from '../lua/runtime/state.ts';
import { NO_VALUES } from '../lua/values.ts';
import type { Slice } from '../protocol/slice.ts';
import { CachedScript } from './cached-script.ts';
import { CompiledScripts } from './compiled-scripts.ts';
import type { Runner } from './runner.ts';

export const SHA_CHARS = 40;
/** What the heap holds for a script besides its source and its code. */
const ENTRY_HEAP_BYTES = 384;
const RECENT_SLOTS = 4093;
/** How many scripts that came with EVAL are kept. Those from SCRIPT LOAD all are. */
const MAX_EVICTABLE_SCRIPTS = 500;
/** V8 hashes a longer string by its length alone, so a Map of them could degrade to a list. */
const MAX_HASHED_CHARS = 16_383;

/** The scripts of EVAL and EVALSHA, and the Lua state that they share. */
export class ScriptCache {
  readonly bySha = new Map<string, CachedScript>();
  sourceBytes = 0;
  evictedCount = 0;
  readonly #runner: Runner;
  /** Spares EVAL the SHA-1 of a script that it has seen. */
  readonly #bySource = new Map<string, CachedScript>();
  /** Spares EVALSHA making a string of its argument. */
  readonly #recent = new Map<number, { sha: Slice; script: CachedScript }>();
  readonly #evictable = new Set<CachedScript>();
  readonly #compiled: CompiledScripts;
  #state: LuaState | undefined;
  #uses = 0;

  constructor(runner: Runner) {
    this.#runner = runner;
    this.#compiled = new CompiledScripts(runner.heap);
  }

  /** By its SHA-1, in either case. */
  find(sha: Slice): CachedScript | undefined {
    if (sha.length !== SHA_CHARS) return undefined;
    const slot = (sha.byteAt(0) * 31 * 31 + sha.byteAt(1) * 31 + sha.byteAt(2)) % RECENT_SLOTS;
    const recent = this.#recent.get(slot);
    if (recent?.sha.equals(sha)) return recent.script;
    const script = this.bySha.get(sha.toString().toLowerCase());
    if (script) this.#recent.set(slot, { sha: sha.copy(), script });
    return script;
  }

  /** The script with this source, which is compiled if it is new. */
  add(source: string, isEvictable: boolean): CachedScript {
    const known = source.length <= MAX_HASHED_CHARS ? this.#bySource.get(source) : this.bySha.get(sha1Hex(source));
    if (known && !isEvictable) this.#evictable.delete(known);
    if (known) return known;
    this.#runner.heap.requireRoom(ENTRY_HEAP_BYTES + source.length);
    const script = this.#compile(source);
    this.#runner.heap.claimUnchecked(ENTRY_HEAP_BYTES + source.length);
    if (isEvictable && this.#evictable.size === MAX_EVICTABLE_SCRIPTS) this.#evict();
    if (isEvictable) this.#evictable.add(script);
    if (source.length <= MAX_HASHED_CHARS) this.#bySource.set(source, script);
    this.bySha.set(script.name, script);
    this.sourceBytes += source.length;
    return script;
  }

  touch(script: CachedScript): void {
    script.lastUse = ++this.#uses;
  }

  /** Also starts afresh with cjson's settings and the random sequence. */
  flush(): void {
    for (const script of this.bySha.values()) this.#remove(script);
    this.#recent.clear();
    this.#state = undefined;
  }

  #compile(source: string): CachedScript {
    // Effects are all that is ever replicated, and there is no debugger.
    this.#state ??= this.#runner.createState({
      replicate_commands: () => true,
      breakpoint: () => false,
      debug: () => NO_VALUES,
    });
    const script = new CachedScript(this.#state, source, this.#compiled.noteGrowth);
    script.lastUse = this.#uses;
    return script;
  }

  #evict(): void {
    const oldest = [...this.#evictable].reduce((a, b) => (b.lastUse < a.lastUse ? b : a));
    this.#remove(oldest);
    this.#recent.clear();
    this.evictedCount++;
  }

  #remove(script: CachedScript): void {
    this.#evictable.delete(script);
    this.#bySource.delete(script.source);
    this.bySha.delete(script.name);
    this.#compiled.drop(script);
    this.sourceBytes -= script.source.length;
    this.#runner.heap.release(ENTRY_HEAP_BYTES + script.source.length);
  }
}
