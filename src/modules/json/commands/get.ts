import type { Call } from '../../../engine/dispatch/call.ts';
import { command } from '../../../engine/dispatch/command.ts';
import { firstKey, keyRange } from '../../../engine/dispatch/key-spec.ts';
import { CommandError, wrongArity } from '../../../protocol/command-error.ts';
import { hasType, type ReadOnly } from '../../../values/read-only.ts';
import type { Json } from '../document.ts';
import { type JsonPath, LEGACY_ROOT } from '../path/path.ts';
import { STOP } from '../path/selection.ts';
import { Formatter, type Layout } from '../text/formatter.ts';
import { JsonType } from '../type.ts';
import { NO_PATH, pathAt, readDocument } from './arguments.ts';

const LAYOUT_OPTIONS = ['indent', 'newline', 'space'] as const;
const HEAP_BYTES_PER_INDEX = 32;
const HEAP_BYTES_PER_PATH = 256;

export const get = command({
  name: 'json.get',
  summary: 'Get the values at some paths as JSON.',
  syntax: 'key [INDENT indent] [NEWLINE newline] [SPACE space] [path [path ...]]',
  since: '8.0.0',
  arity: -2,
  flags: ['readonly'],
  keys: firstKey('RO', 'access'),
  run(call) {
    const { pathIndexes, layout } = readOptions(call);
    const json = readDocument(call);
    if (!json) return call.reply.null();
    const path = pathIndexes.length === 1 ? pathAt(call, json, pathIndexes[0]) : LEGACY_ROOT;
    replyText(call, json, layout, (out) =>
      pathIndexes.length > 1 ? printByPath(call, out, json, pathIndexes) : printMatches(out, json, path, path.isLegacy),
    );
  },
});

export const mget = command({
  name: 'json.mget',
  summary: 'Get the values at one path in several documents.',
  syntax: 'key [key ...] path',
  since: '8.0.0',
  arity: -3,
  flags: ['readonly'],
  keys: keyRange({ first: 1, last: -2 }, 'RO', 'access'),
  run(call) {
    const { args, db, reply } = call;
    let path: JsonPath | undefined;
    reply.array(args.count - 2);
    for (let i = 1; i < args.count - 1 && !reply.overflowed; i++) {
      const json = db.read(args.at(i));
      try {
        if (!hasType(json, JsonType)) throw NO_PATH;
        path ??= pathAt(call, json, args.count - 1);
        replyText(call, json, undefined, (out) =>
          printMatches(out, json, path as JsonPath, (path as JsonPath).isLegacy),
        );
      } catch (error) {
        // As in Redis, even a malformed path gets only nulls.
        if (!(error instanceof CommandError) || (path && error !== NO_PATH)) throw error;
        reply.null();
      }
    }
  },
});

function readOptions({ args, heap }: Call): { pathIndexes: number[]; layout: Layout | undefined } {
  const pathIndexes: number[] = [];
  let layout: Layout | undefined;
  for (let i = 2; i < args.count; i++) {
    const option = LAYOUT_OPTIONS.find((name) => args.is(i, name));
    if (option) {
      if (++i === args.count) throw wrongArity('json.get');
      layout ??= { indent: '', newline: '', space: '' };
      layout[option] = args.text(i);
    } else if (!args.is(i, 'noescape')) {
      heap.borrow(HEAP_BYTES_PER_INDEX);
      pathIndexes.push(i);
    }
  }
  return { pathIndexes, layout };
}

function replyText(
  { reply }: Call,
  json: ReadOnly<Json>,
  layout: Layout | undefined,
  print: (out: Formatter) => void,
): void {
  const { printer } = json.workspace;
  printer.clear();
  try {
    print(new Formatter(printer, layout));
    reply.bulk(printer.buffer.contents());
  } finally {
    printer.clear();
  }
}

/** An array of the matches, or in the legacy form the first alone. */
function printMatches(out: Formatter, json: ReadOnly<Json>, path: JsonPath, isLegacy: boolean): void {
  let isFound = false;
  if (!isLegacy) out.open('[');
  json.select(path, (node) => {
    isFound = true;
    if (!isLegacy) out.entry();
    out.value(node);
    return isLegacy && STOP;
  });
  if (!isLegacy) out.close(']');
  else if (!isFound) throw NO_PATH;
}

/** An object with a member for each path. It has the legacy form only if all of them do. */
function printByPath(call: Call, out: Formatter, json: ReadOnly<Json>, pathIndexes: readonly number[]): void {
  const { args, heap } = call;
  heap.borrow(pathIndexes.length * HEAP_BYTES_PER_PATH + args.byteLength);
  const isLegacy = pathIndexes.every((index) => pathAt(call, json, index).isLegacy);
  out.open('{');
  for (const index of new Map(pathIndexes.map((each) => [args.text(each), each])).values()) {
    out.entry(args.at(index));
    printMatches(out, json, pathAt(call, json, index), isLegacy);
  }
  out.close('}');
}
