import { KeptClosures } from '../runtime/kept-closures.ts';
import type { FunctionNode, Statement, Variable } from '../syntax/tree.ts';
import { type Context, needsCell } from './context.ts';
import type { StatementWriter } from './statements.ts';

interface LocalFunction {
  readonly statement: Statement;
  readonly variable: Variable;
  readonly value: FunctionNode;
}

/** Writes the body of a script's main function, which makes each row of local functions only once if it can. */
export function writeIsolatedMain(context: Context, writer: StatementWriter, body: Statement[]): void {
  let free = 0;
  const row: LocalFunction[] = [];
  for (const statement of body) {
    const declared = asLocalFunction(statement);
    if (declared && isKeepable(declared)) row.push(declared);
    else free = writer.statements([statement], writeRow(context, writer, row.splice(0), free));
  }
  writeRow(context, writer, row, free);
}

/** `local function f` or `local f = function`. */
function asLocalFunction(statement: Statement): LocalFunction | undefined {
  if (statement.kind === 'localFunction') return { statement, variable: statement.variable, value: statement.value };
  if (statement.kind !== 'local' || statement.variables.length !== 1 || statement.values.length !== 1) return undefined;
  const [value] = statement.values;
  return value.kind === 'function' ? { statement, variable: statement.variables[0], value } : undefined;
}

/** A cell is new in every run, so a function that captures one must be too. */
function isKeepable({ variable, value }: LocalFunction): boolean {
  return !needsCell(variable) && !value.captures.some((capture) => needsCell(capture.variable));
}

/** Returns the first register that is still free. */
function writeRow(context: Context, writer: StatementWriter, row: LocalFunction[], free: number): number {
  if (row.length === 0) return free;
  const { out, locals, chunk } = context;
  const outer = new Set<Variable>(row.flatMap(({ value }) => value.captures.map(({ variable }) => variable)));
  for (const { variable } of row) outer.delete(variable);
  const captured = Array.from(outer, (variable) => `r${locals.get(variable)?.register}`);
  const registers = row.map((_, i) => out.register(free + i));
  const kept = out.constant(new KeptClosures(chunk.state));
  out.write(`{const captured=[${captured}],closures=${kept}.find(captured);`);
  out.write(`if(closures){${registers.map((register, i) => `${register}=closures[${i}];`).join('')}}else{`);
  writer.statements(
    row.map(({ statement }) => statement),
    free,
  );
  out.write(`${kept}.keep(captured,[${registers}])}}`);
  return free + row.length;
}
