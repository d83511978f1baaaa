import { type Origin, Site, type SiteKind } from '../runtime/site.ts';
import type { LuaState } from '../runtime/state.ts';
import type { Expression, FunctionNode, Variable } from '../syntax/tree.ts';
import { Emitter } from './emitter.ts';

/** A value that generated code can name without side effects. */
export interface Operand {
  readonly code: string;
  /** Its JavaScript type, where that is certain. */
  readonly type?: string;
  readonly origin?: Origin;
}

/** The chunk that a function is compiled for. */
export interface Chunk {
  readonly state: LuaState;
  readonly name: string;
  /** Its main function, if nothing that one call of it makes can be reached from the next. */
  readonly isolatedMain: FunctionNode | undefined;
  /** Hears that the chunk now holds about so much more of the heap. */
  onGrowth(bytes: number): void;
  /** What generated code makes closures of an inner function from. */
  prototypeOf(node: FunctionNode): unknown;
}

/** A variable that one function assigns while another may see it lives in a cell. Others are captured by value. */
export function needsCell(variable: Variable): boolean {
  return variable.captured && variable.assigned;
}

export function isMultiple(expression: Expression | undefined): boolean {
  return expression?.kind === 'call' || expression?.kind === 'vararg';
}

/** What is known while one function is compiled. */
export class Context {
  readonly out: Emitter;
  readonly chunk: Chunk;
  readonly locals = new Map<Variable, { register: number; type?: string }>();
  /** The statement that leaves the innermost loop. */
  leaveLoop: string | undefined;

  constructor(chunk: Chunk, resuming: boolean) {
    this.chunk = chunk;
    this.out = new Emitter(resuming, chunk.state.host.heap);
  }

  site(line: number, origins: readonly (Origin | undefined)[], kind: SiteKind = 'operation'): Site {
    return new Site(this.chunk.state, { chunkName: this.chunk.name, line }, kind, origins);
  }

  /** Makes the value in a register a local. */
  bind(variable: Variable, register: number, type?: string): void {
    this.locals.set(variable, { register, type: variable.assigned ? undefined : type });
    const name = this.out.register(register);
    if (needsCell(variable)) this.out.write(`${name}={value:${name}};`);
  }

  /** Puts a value in a register. */
  move(register: number, operand: Operand): Operand {
    const code = this.out.register(register);
    if (code !== operand.code) this.out.write(`${code}=${operand.code};`);
    return { ...operand, code };
  }

  /**
   * Writes an operation that may be suspended, with its result in a register. `slow` is given the name of the site.
   * With a `shortcut`, it is reached only if the shortcut's guard fails.
   */
  operation(
    register: number,
    site: Site,
    slow: (site: string) => string,
    { shortcut, keepsAll = false }: { shortcut?: { guard: string; code: string }; keepsAll?: boolean } = {},
  ): Operand {
    const code = this.out.register(register);
    const before = shortcut && `if(${shortcut.guard})${code}=${shortcut.code};else `;
    this.out.suspendIf(
      `typeof(${code}=${slow(this.out.constant(site))})==='symbol'`,
      { site, register, keepsAll },
      before,
    );
    return { code };
  }
}
