import type { Position } from '../errors.ts';
import type { LuaState } from './state.ts';

/** Where a value came from, as an error message tells it: "global 'x'". */
export interface Origin {
  readonly kind: 'local' | 'upvalue' | 'global' | 'field' | 'method';
  readonly name: string;
}

/** A 'statement' is a call whose results nothing takes. */
export type SiteKind = 'operation' | 'call' | 'tail call' | 'statement';

const NO_LITERALS: readonly string[] = [];

/** A place in a function where something can fail or be suspended. */
export class Site implements Position {
  readonly state: LuaState;
  readonly chunkName: string;
  readonly line: number;
  readonly kind: SiteKind;
  /** One for each operand. */
  readonly origins: readonly (Origin | undefined)[];
  /** Of a call: for each argument, the string that it always is, if the source spells one. */
  literals: readonly (string | undefined)[] = NO_LITERALS;
  /** What a native function that is called from here has worked out, to use again at the next call. */
  memo: object | undefined = undefined;

  constructor(state: LuaState, position: Position, kind: SiteKind, origins: readonly (Origin | undefined)[]) {
    this.state = state;
    this.chunkName = position.chunkName;
    this.line = position.line;
    this.kind = kind;
    this.origins = origins;
  }
}
