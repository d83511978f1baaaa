import type { Position } from '../errors.ts';
import type { LuaState } from './state.ts';

/** Where a value came from, as an error message tells it: "global 'x'". */
export interface Origin {
  readonly kind: 'local' | 'upvalue' | 'global' | 'field' | 'method';
  readonly name: string;
}

export type SiteKind = 'operation' | 'call' | 'tail call';

/** A place in a function where something can fail or be suspended. */
export class Site implements Position {
  readonly state: LuaState;
  readonly chunkName: string;
  readonly line: number;
  readonly kind: SiteKind;
  /** One for each operand. */
  readonly origins: readonly (Origin | undefined)[];

  constructor(state: LuaState, position: Position, kind: SiteKind, origins: readonly (Origin | undefined)[]) {
    this.state = state;
    this.chunkName = position.chunkName;
    this.line = position.line;
    this.kind = kind;
    this.origins = origins;
  }
}
