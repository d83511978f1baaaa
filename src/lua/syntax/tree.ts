export interface Variable {
  readonly name: string;
  /** Whether an inner function uses it. */
  captured: boolean;
  /** Whether it is assigned after its declaration. */
  assigned: boolean;
}

export type ArithmeticOperator = '+' | '-' | '*' | '/' | '%' | '^';
export type ComparisonOperator = '==' | '~=' | '<' | '<=' | '>' | '>=';

export interface FunctionNode {
  kind: 'function';
  parameters: Variable[];
  isVararg: boolean;
  /** Lua 5.0's `arg`, if the function names it. It holds the extra arguments unless the function also uses `...`. */
  legacyArg?: { variable: Variable; filled: boolean };
  /** The function's upvalues, as the enclosing function reaches them. */
  captures: Capture[];
  body: Statement[];
}

export type Capture = { kind: 'local'; variable: Variable } | { kind: 'upvalue'; variable: Variable; index: number };

export interface Index {
  kind: 'index';
  left: Expression;
  key: Expression;
  line: number;
}

export interface Call {
  kind: 'call';
  left: Expression;
  method: string | undefined;
  args: Expression[];
  line: number;
}

export interface Binary {
  kind: 'binary';
  operator: ArithmeticOperator | ComparisonOperator;
  left: Expression;
  right: Expression;
  line: number;
}

export interface Constructor {
  kind: 'table';
  /** An entry without a key is an item of the list. */
  entries: { key: Expression | undefined; value: Expression; line: number }[];
}

export type Target = Capture | Index | { kind: 'global'; name: string; line: number };

export type Expression =
  | Target
  | Call
  | Binary
  | Constructor
  | FunctionNode
  | { kind: 'constant'; value: undefined | boolean | number | string }
  | { kind: 'vararg' }
  | { kind: 'parenthesized'; inner: Expression }
  | { kind: 'unary'; operator: '-' | 'not' | '#'; operand: Expression; line: number }
  | { kind: 'and' | 'or'; operands: Expression[] }
  | { kind: 'concat'; operands: Expression[]; line: number };

export interface NumericFor {
  kind: 'numericFor';
  variable: Variable;
  /** The start, the limit and the step. */
  range: Expression[];
  body: Statement[];
  line: number;
}

export interface GenericFor {
  kind: 'genericFor';
  variables: Variable[];
  values: Expression[];
  body: Statement[];
  line: number;
}

export interface Assignment {
  kind: 'assign';
  targets: Target[];
  values: Expression[];
  line: number;
}

export interface If {
  kind: 'if';
  clauses: { condition: Expression; body: Statement[] }[];
  otherwise: Statement[];
}

export type Statement =
  | Call
  | Assignment
  | If
  | NumericFor
  | GenericFor
  | { kind: 'local'; variables: Variable[]; values: Expression[] }
  | { kind: 'localFunction'; variable: Variable; value: FunctionNode }
  | { kind: 'do'; body: Statement[] }
  | { kind: 'while' | 'repeat'; condition: Expression; body: Statement[]; line: number }
  | { kind: 'return'; values: Expression[] }
  | { kind: 'break' };

/** How many items of a table constructor wait in registers before they are stored. */
export const ITEMS_PER_STORE = 50;
