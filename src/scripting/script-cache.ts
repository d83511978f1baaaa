import { sha1Hex } from '#runtime/hashes';
import type { LuaState } from '../lua/runtime/state.ts';
import { NO_VALUES } from '../lua/values.ts';
import type { Slice } from '../protocol/slice.ts';
import { CachedScript } from './cached-script.ts';
import type { Runner } from './runner.ts';

export const SHA_CHARS = 40;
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
  #state: LuaState | undefined;
  #uses = 0;

  constructor(runner: Runner) {
    this.#runner = runner;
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
    const script = this.#compile(source);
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
    this.bySha.clear();
    this.#bySource.clear();
    this.#recent.clear();
    this.#evictable.clear();
    this.sourceBytes = 0;
    this.#state = undefined;
  }

  #compile(source: string): CachedScript {
    // Effects are all that is ever replicated, and there is no debugger.
    this.#state ??= this.#runner.createState({
      replicate_commands: () => true,
      breakpoint: () => false,
      debug: () => NO_VALUES,
    });
    const script = new CachedScript(this.#state, source);
    script.lastUse = this.#uses;
    return script;
  }

  #evict(): void {
    const oldest = [...this.#evictable].reduce((a, b) => (b.lastUse < a.lastUse ? b : a));
    this.#evictable.delete(oldest);
    this.#recent.clear();
    this.#bySource.delete(oldest.source);
    this.bySha.delete(oldest.name);
    this.sourceBytes -= oldest.source.length;
    this.evictedCount++;
  }
}
