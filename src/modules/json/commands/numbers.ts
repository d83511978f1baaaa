import type { Call } from '../../../engine/dispatch/call.ts';
import { type CommandSpec, command } from '../../../engine/dispatch/command.ts';
import { firstKey } from '../../../engine/dispatch/key-spec.ts';
import { CommandError } from '../../../protocol/command-error.ts';
import { addInt64, INT64_MAX, type Int64, toInt64 } from '../../../protocol/integer.ts';
import type { JsonPath } from '../path/path.ts';
import type { JsonNode } from '../storage/node.ts';
import { floatText } from '../text/floats.ts';
import { noPathTo, pathAt, requireDocument, scalarOperandAt } from './arguments.ts';
import { changeMatches, lastResult } from './matches.ts';

const NO_NUMBER = noPathTo('does not contains a number');
const BAD_OPERAND = new CommandError('bad input number');
const OVERFLOW = new CommandError('ERR numeric overflow');
const NOT_FINITE = new CommandError('ERR result is not a number');

interface Operation {
  /** Undefined on overflow. */
  onIntegers(a: Int64, b: Int64): Int64 | undefined;
  onFloats(a: number, b: number): number;
}

type Outcome = { readonly isFloat: false; readonly value: Int64 } | { readonly isFloat: true; readonly value: number };

function arithmetic(name: string, summary: string, operation: Operation): CommandSpec {
  return command({
    name,
    summary,
    syntax: 'key path value',
    since: '8.0.0',
    arity: 4,
    flags: ['write'],
    keys: firstKey('RW', 'access', 'update'),
    run(call) {
      const json = requireDocument(call);
      const path = pathAt(call, json);
      const operand = scalarOperandAt(call, 3).root;
      const outcomes = changeMatches(call, json, path, name, (node, { builder, editor }) => {
        if (!node.isNumeric) return undefined;
        const outcome = calculate(operation, node, operand);
        if (outcome.isFloat) builder.float(outcome.value);
        else builder.integer(outcome.value);
        editor.replace(node);
        return outcome;
      });
      replyOutcomes(call, path, outcomes);
    },
  });
}

export const numincrby = arithmetic('json.numincrby', 'Add to the numbers at a path.', {
  onIntegers: addInt64,
  onFloats: (a, b) => a + b,
});

export const nummultby = arithmetic('json.nummultby', 'Multiply the numbers at a path.', {
  onIntegers: (a, b) => toInt64(BigInt(a) * BigInt(b)),
  onFloats: (a, b) => a * b,
});

export const numpowby = arithmetic('json.numpowby', 'Raise the numbers at a path to a power.', {
  // Only -1, 0 and 1 have a 64th power that fits.
  onIntegers: (a, b) => (b < 0 || (b >= 64 && (a < -1 || a > 1)) ? undefined : toInt64(BigInt(a) ** BigInt(b))),
  onFloats: (a, b) => a ** b,
});

/** Two signed 64-bit integers give an integer, and anything else a float. */
function calculate(operation: Operation, node: JsonNode, operand: JsonNode): Outcome {
  if (!operand.isNumeric) throw BAD_OPERAND;
  const a = node.exactNumber();
  const b = operand.exactNumber();
  if (node.kind === 'integer' && operand.kind === 'integer' && isSigned(a) && isSigned(b)) {
    const value = operation.onIntegers(a, b);
    if (value === undefined) throw OVERFLOW;
    return { isFloat: false, value };
  }
  const value = operation.onFloats(Number(a), Number(b));
  if (!Number.isFinite(value)) throw NOT_FINITE;
  return { isFloat: true, value };
}

function isSigned(integer: number | bigint): boolean {
  return typeof integer === 'number' || integer <= INT64_MAX;
}

/** RESP2 gets JSON text, and RESP3 a list of numbers for either kind of path. */
function replyOutcomes({ reply }: Call, path: JsonPath, outcomes: readonly (Outcome | undefined)[]): void {
  if (reply.protocol === 2)
    return reply.text(path.isLegacy ? textOf(lastResult(outcomes, NO_NUMBER)) : `[${outcomes.map(textOf).join()}]`);
  reply.array(outcomes.length);
  for (const outcome of outcomes) {
    if (!outcome) reply.null();
    else if (outcome.isFloat) reply.double(outcome.value);
    else reply.integer(outcome.value);
  }
}

function textOf(outcome: Outcome | undefined): string {
  return outcome?.isFloat ? floatText(outcome.value) : String(outcome?.value ?? null);
}
