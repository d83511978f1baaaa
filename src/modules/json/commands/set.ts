import type { Call } from '../../../engine/dispatch/call.ts';
import { command } from '../../../engine/dispatch/command.ts';
import { firstKey, keyRange } from '../../../engine/dispatch/key-spec.ts';
import { CommandError, SYNTAX_ERROR, wrongArity } from '../../../protocol/command-error.ts';
import type { Json } from '../document.ts';
import { isStatic, type JsonPath } from '../path/path.ts';
import { mergePatch } from '../storage/merge-patch.ts';
import { type FloatPrecision, PRECISIONS } from '../text/floats.ts';
import { checkDepth, editDocument, type Operand, operandAt, pathAt } from './arguments.ts';
import { deepestFirst, findTrails, outermost } from './matches.ts';

const NOT_AT_ROOT = new CommandError('ERR new objects must be created at the root');
const NOT_STATIC = new CommandError('Err wrong static path');
const NO_SUCH_ELEMENT = new CommandError('ERR array index out of range');

/** Two open values, a name and their places in a map and a list. */
const HEAP_BYTES_PER_TRIPLE = 1024;
/** More than a key's entry, its place in the table and its TTL take beside the name. */
const BYTES_PER_KEY = 128;

type Condition = 'nx' | 'xx' | undefined;

export const set = command({
  name: 'json.set',
  summary: 'Set the values at a path, or add a member.',
  syntax: 'key path value [NX | XX] [FPHA <BF16 | FP16 | FP32 | FP64>]',
  since: '8.0.0',
  arity: -4,
  flags: ['write', 'denyoom'],
  keys: firstKey('RW', 'access', 'update'),
  run(call) {
    const { db, reply } = call;
    const { condition, precision } = readOptions(call);
    const json = editDocument(call);
    const value = operandAt(call, 3, precision);
    const path = pathAt(call, value.json);
    if (path.steps.length === 0) {
      if (condition === (json ? 'nx' : 'xx')) return reply.null();
      replaceDocument(call, 1, json, value.json);
      db.changed(value.json, 'json.set');
    } else {
      if (!json && condition !== 'xx') throw NOT_AT_ROOT;
      if (!json || !setInside(call, json, path, value, condition)) return reply.null();
      db.changed(json, 'json.set');
    }
    reply.ok();
  },
});

export const mset = command({
  ...set,
  name: 'json.mset',
  summary: 'Set values in several documents, all or none.',
  syntax: 'key path value [key path value ...]',
  keys: keyRange({ first: 1, last: -1, step: 3 }, 'RW', 'access', 'update'),
  run(call) {
    const { args, db, heap, reply } = call;
    if (args.count % 3 !== 1) throw wrongArity('json.mset');
    /** A document that is set whole waits as a draft until nothing can fail. */
    const targets = new Map<string, { index: number; old?: Json; json?: Json; isChanged?: boolean }>();
    const triples = Array.from({ length: (args.count - 1) / 3 }, (_, n) => {
      const index = 1 + 3 * n;
      heap.borrow(HEAP_BYTES_PER_TRIPLE + args.lengthAt(index));
      db.reserve(BYTES_PER_KEY);
      const old = editDocument(call, index);
      const target = targets.get(args.text(index)) ?? { index, old, json: old };
      targets.set(args.text(index), target);
      return { target, index, value: operandAt(call, index + 2) };
    });
    let isAllSet = true;
    triples[0].value.json.workspace.journal.atomically(() => {
      for (const { target, index, value } of triples) {
        const path = pathAt(call, value.json, index + 1);
        if (path.steps.length === 0) target.json = value.json;
        if (!target.json) throw NOT_AT_ROOT;
        if (path.steps.length === 0 || setInside(call, target.json, path, value)) target.isChanged = true;
        else isAllSet = false;
      }
      db.reserve([...targets.keys()].reduce((bytes, key) => bytes + key.length + BYTES_PER_KEY, 0));
    }, heap);
    for (const { index, old, json, isChanged } of targets.values()) {
      if (!json || !isChanged) continue;
      if (json !== old) placeKeepingTtl(call, index, old, json);
      db.changed(json, 'json.mset');
    }
    return isAllSet ? reply.ok() : reply.null();
  },
});

export const merge = command({
  ...set,
  name: 'json.merge',
  summary: 'Apply a merge patch (RFC 7396) to the values at a path.',
  syntax: 'key path value',
  run(call) {
    const { args, db, heap, reply } = call;
    if (args.count > 4) throw SYNTAX_ERROR;
    const json = editDocument(call);
    const patch = operandAt(call, 3);
    const path = pathAt(call, patch.json);
    if (json) {
      const trails = findTrails(call, json, path);
      if (trails.length === 0 && !addMember(call, json, path, patch)) return reply.null();
      json.edit(({ builder, editor }) => {
        for (const index of deepestFirst(trails)) {
          checkDepth(patch.depth + trails[index].length);
          mergePatch(builder, editor, () => json.nodeAt(trails[index]), patch.json.root);
        }
      }, heap);
    } else {
      if (path.steps.length > 0) throw NOT_AT_ROOT;
      replaceDocument(call, 1, undefined, patch.json);
    }
    db.changed(json ?? patch.json, 'json.merge');
    reply.ok();
  },
});

function readOptions({ args }: Call): { condition: Condition; precision: FloatPrecision | undefined } {
  let condition: Condition;
  let precision: FloatPrecision | undefined;
  for (let i = 4; i < args.count; i++) {
    const option = args.keyword(i);
    if ((option === 'nx' || option === 'xx') && !condition) {
      condition = option;
    } else if (option === 'fpha' && !precision) {
      if (++i === args.count) throw wrongArity('json.set');
      if (!Object.hasOwn(PRECISIONS, args.keyword(i))) throw new CommandError('ERR invalid FPHA type');
      precision = PRECISIONS[args.keyword(i)];
    } else {
      throw SYNTAX_ERROR;
    }
  }
  return { condition, precision };
}

/** The draft may have used up what was reserved for the command. */
function replaceDocument(call: Call, keyIndex: number, old: Json | undefined, draft: Json): void {
  call.db.reserve(call.args.lengthAt(keyIndex) + BYTES_PER_KEY);
  placeKeepingTtl(call, keyIndex, old, draft);
}

function placeKeepingTtl({ args, db }: Call, keyIndex: number, old: Json | undefined, draft: Json): void {
  const expiresAtMs = old && db.expiryOf(old);
  db.place(args.at(keyIndex), draft);
  if (expiresAtMs !== undefined) db.setExpiry(draft, expiresAtMs);
}

/** For a path below the root. Returns whether anything was set. */
function setInside(call: Call, json: Json, path: JsonPath, value: Operand, condition?: Condition): boolean {
  if (condition === 'nx' && !isStatic(path)) throw NOT_STATIC;
  const trails = outermost(findTrails(call, json, path));
  if (trails.length === 0) return condition !== 'xx' && addMember(call, json, path, value);
  if (condition === 'nx') return false;
  json.edit(({ builder, editor }) => {
    for (const trail of trails) {
      checkDepth(value.depth + trail.length);
      builder.copyOf(value.json.root);
      editor.replace(json.nodeAt(trail));
    }
  }, call.heap);
  return true;
}

/** For a path without a match. Returns false if there is no object for its last name to join. */
function addMember(call: Call, json: Json, path: JsonPath, value: Operand): boolean {
  if (!isStatic(path)) throw NOT_STATIC;
  const last = path.steps[path.steps.length - 1];
  if (last.kind !== 'names') throw NO_SUCH_ELEMENT;
  const [trail] = findTrails(call, json, { ...path, steps: path.steps.slice(0, -1) });
  const object = trail && json.nodeAt(trail);
  if (!object?.isObject) return false;
  checkDepth(value.depth + path.steps.length);
  json.edit(({ builder, editor }) => {
    builder.string(last.names[0]);
    builder.copyOf(value.json.root);
    editor.addMember(object, last.names[0]);
  }, call.heap);
  return true;
}
