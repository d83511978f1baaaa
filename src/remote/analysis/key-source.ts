export interface KeyFacts {
  readonly db: number;
  readonly name: Uint8Array;
  /** As TYPE gives it. */
  readonly type: string;
  /** A string's bytes or a collection's elements. A module's type has no length. */
  readonly length: number | null;
  readonly memoryBytes: number;
  readonly expiresAtMs: number | null;
}

export interface KeyListener {
  /** Comes before any key, with the moment that the data is from. */
  takenAt(timeMs: number): void;
  key(facts: KeyFacts): void;
  /** Something that the report must say about what was left out. */
  note(text: string): void;
  /** Takes a share from 0 to 1. */
  progress(share: number): void;
}

/** A dump, an AOF or a live server. */
export interface KeySource {
  /** Holds no password. */
  readonly name: string;
  readonly memory: 'estimated' | 'measured';
  read(listener: KeyListener): Promise<void>;
}
