import { allResults, append, apply, callBack, callee } from '../runtime/calls.ts';
import { getField, getIndex, setField, setIndex, storeItems } from '../runtime/indexing.ts';
import { chooseWalk, positionAfter } from '../runtime/iterators.ts';
import * as operators from '../runtime/operators.ts';
import type { LuaState } from '../runtime/state.ts';
import { MIN_FRAME_WORDS } from '../runtime/thread.ts';
import { Lexer } from '../syntax/lexer.ts';
import { parse } from '../syntax/parser.ts';
import type { FunctionNode } from '../syntax/tree.ts';
import { Table } from '../table.ts';
import { allocateSlots } from '../table-sizing.ts';
import {
  type Code,
  first,
  isList,
  LuaFunction,
  NO_VALUES,
  nth,
  type Outcome,
  type Suspended,
  type Value,
} from '../values.ts';
import { type Chunk, Context } from './context.ts';
import { HEAP_BYTES_PER_CHAR, type ResumePoint } from './emitter.ts';
import { NIL } from './expressions.ts';
import { requireGeneratedCode } from './generated-code.ts';
import { writeIsolatedMain } from './isolated-main.ts';
import { StatementWriter } from './statements.ts';

/** Everything that generated code can name, besides its state, its prototype and its constants. */
const RUNTIME = {
  ...operators,
  ...{ allResults, append, apply, callBack, callee, getField, getIndex, setField, setIndex, storeItems },
  ...{ allocateSlots, chooseWalk, positionAfter, first, isList, nth, NO_VALUES, Table, floor: Math.floor },
};
// What stays on the heap for a token of the syntax tree, for a compiled function, and for a character of its code.
const KEPT_BYTES_PER_TOKEN = 96;
const KEPT_BYTES_PER_FUNCTION = 2048;
const KEPT_BYTES_PER_CHAR = 5;

export interface ChunkOptions {
  /** No value outlives a run of it. */
  readonly isIsolated?: boolean;
  readonly onGrowth?: Chunk['onGrowth'];
}

type ResumingCode = (this: LuaFunction, label: number, saved: unknown[], varargs: readonly Value[]) => Outcome;

/** Parses a chunk. It is compiled when it is first instantiated. */
export function loadChunk(
  state: LuaState,
  source: string,
  name: string,
  { isIsolated = false, onGrowth = () => {} }: ChunkOptions = {},
): Prototype {
  requireGeneratedCode();
  const lexer = new Lexer(source, name, state.host.heap);
  const main = parse(lexer);
  onGrowth(KEPT_BYTES_PER_FUNCTION + lexer.tokenCount * KEPT_BYTES_PER_TOKEN + source.length);
  const prototypes = new Map<FunctionNode, Prototype>();
  const chunk = {
    state,
    name,
    onGrowth,
    isolatedMain: isIsolated ? main : undefined,
    prototypeOf(node: FunctionNode): Prototype {
      const prototype = prototypes.get(node) ?? new Prototype(chunk, node);
      prototypes.set(node, prototype);
      return prototype;
    },
  };
  return chunk.prototypeOf(main);
}

/** The code of one Lua function. Each of its two forms is generated when it is first needed. */
export class Prototype {
  readonly #chunk: Chunk;
  readonly #node: FunctionNode;
  #direct: Code | undefined;
  #resuming: ResumingCode | undefined;
  #resumePoints: ReadonlyMap<number, ResumePoint> = new Map();

  constructor(chunk: Chunk, node: FunctionNode) {
    this.#chunk = chunk;
    this.#node = node;
  }

  instantiate(upvalues: readonly unknown[], environment: Table): LuaFunction {
    this.#direct ??= this.#compile<Code>(false);
    return new LuaFunction(this.#direct, upvalues, environment);
  }

  /** Called by generated code, to leave a frame for a call of this function. */
  suspend(closure: LuaFunction, label: number, registers: unknown[], varargs: readonly Value[]): Suspended {
    const { site, register, keepsAll } = this.#resumePoints.get(label) as ResumePoint;
    return this.#chunk.state.suspend({
      level: { closure, position: site, isLeaving: site?.kind === 'tail call', replacedCallers: 0 },
      resume: (results) => {
        if (register !== undefined) registers[register] = keepsAll ? results : first(results);
        this.#resuming ??= this.#compile<ResumingCode>(true);
        return this.#resuming.call(closure, label, registers, varargs);
      },
    });
  }

  #compile<T>(resuming: boolean): T {
    const context = new Context(this.#chunk, resuming);
    const source = generate(context, this.#node, resuming);
    const { constants, resumePoints } = context.out;
    this.#resumePoints = resumePoints;
    this.#chunk.state.charge(source.length * HEAP_BYTES_PER_CHAR);
    this.#chunk.onGrowth(KEPT_BYTES_PER_FUNCTION + source.length * KEPT_BYTES_PER_CHAR);
    return new Function('runtime', 'state', 'prototype', 'constants', source)(
      RUNTIME,
      this.#chunk.state,
      this,
      constants,
    );
  }
}

function generate(context: Context, node: FunctionNode, resuming: boolean): string {
  const { out } = context;
  const { parameters, isVararg, legacyArg } = node;
  out.suspendIf('(state.stackRoom-=WORDS)<0|(state.fuel-=FUEL)<0&&state.poll()');
  for (const [i, parameter] of parameters.entries()) context.bind(parameter, i);
  if (legacyArg) {
    const { code } = context.move(parameters.length, legacyArg.filled ? { code: 'new Table([...varargs],1)' } : NIL);
    if (legacyArg.filled) out.write(`${code}.set('n',varargs.length);`);
    context.bind(legacyArg.variable, parameters.length);
  }
  const writer = new StatementWriter(context);
  if (node === context.chunk.isolatedMain) writeIsolatedMain(context, writer, node.body);
  else writer.statements(node.body, parameters.length + (legacyArg ? 1 : 0));
  out.write('state.stackRoom+=WORDS;return NO_VALUES;');

  const registers = Array.from({ length: out.registerCount }, (_, i) => `r${i}`);
  const named = [...registers.slice(0, parameters.length), ...(isVararg ? ['...varargs'] : [])];
  const opening = resuming
    ? `(at,saved,varargs){${registers.map((name, i) => `let ${name}=saved[${i}];`).join('')}run:for(;;)switch(at){default:`
    : `(${named}){let ${['at', ...registers.slice(parameters.length)]};run:{`;
  return [
    `'use strict';const {${Object.keys(RUNTIME)}}=runtime;`,
    `const WORDS=${MIN_FRAME_WORDS + registers.length},FUEL=${out.fuel};`,
    out.constants.map((_, i) => `const k${i}=constants[${i}];`).join(''),
    // The parentheses tell V8 to compile the function now, rather than skim it and parse it again.
    `return(function${opening}`,
    out.text,
    `}return prototype.suspend(this,at,[${registers}],${isVararg ? 'varargs' : 'NO_VALUES'})})`,
  ].join('\n');
}
