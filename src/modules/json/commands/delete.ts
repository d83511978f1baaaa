import type { Call } from '../../../engine/dispatch/call.ts';
import { command } from '../../../engine/dispatch/command.ts';
import { firstKey } from '../../../engine/dispatch/key-spec.ts';
import type { Slice } from '../../../protocol/slice.ts';
import type { Json } from '../document.ts';
import type { Editor } from '../storage/editor.ts';
import { ARRAY, OBJECT } from '../storage/encoding.ts';
import { editDocument, pathAt, requireDocument } from './arguments.ts';
import { findTrails, isWithin, outermost, type Trail } from './matches.ts';

const HEAP_BYTES_PER_NAME = 320;

export const del = command({
  name: 'json.del',
  summary: 'Delete the values at a path.',
  syntax: 'key [path]',
  since: '8.0.0',
  arity: -2,
  flags: ['write'],
  keys: firstKey('RW', 'delete'),
  run(call) {
    const { args, db, reply } = call;
    const json = editDocument(call);
    if (!json) return reply.integer(0);
    const path = pathAt(call, json);
    const trails = outermost(findTrails(call, json, path));
    if (trails.length === 0) return reply.integer(0);
    const isWhole = path.steps.length === 0;
    if (!isWhole) json.edit(({ editor }) => removeAll(call, json, editor, trails), call.heap);
    db.changed(json, 'json.del');
    // As in Redis, a document ends with the last entry of its outermost container.
    if (isWhole || json.length === 0) db.deleteWithoutEvent(args.at(1));
    reply.integer(trails.length);
  },
});

export const forget = command({ ...del, name: 'json.forget', summary: 'The same as JSON.DEL.' });

export const clear = command({
  ...del,
  name: 'json.clear',
  summary: 'Empty the containers at a path, and set its numbers to 0.',
  run(call) {
    const json = requireDocument(call);
    const trails = outermost(findTrails(call, json, pathAt(call, json)));
    let cleared = 0;
    json.edit(({ builder, editor }) => {
      for (const trail of trails) {
        const node = json.nodeAt(trail);
        if (node.isContainer && node.count > 0) builder.close(builder.open(node.isArray ? ARRAY : OBJECT));
        else if (node.isNumeric && node.number() !== 0) builder.integer(0);
        else continue;
        editor.replace(node);
        cleared++;
      }
    }, call.heap);
    if (cleared > 0) call.db.changed(json, 'json.clear');
    call.reply.integer(cleared);
  },
});

/** Goes from the deepest containers outwards, since a removal moves its siblings and all that is in them. */
function removeAll(call: Call, json: Json, editor: Editor, trails: Trail[]): void {
  trails.sort((a, b) => b.length - a.length);
  for (let first = 0, end = 0; first < trails.length; first = end) {
    const parent = trails[first].slice(0, -1);
    while (trails[end]?.length === parent.length + 1 && isWithin(trails[end], parent)) end++;
    const positions = trails.slice(first, end).map((trail) => trail[parent.length]);
    if (json.nodeAt(parent).isObject) removeMembers(call, json, editor, parent, positions);
    else for (const position of positions.reverse()) editor.remove(json.nodeAt(parent), position, 1);
  }
}

/** In the order of their names, as in Redis. It decides the order of those that are left. */
function removeMembers({ heap }: Call, json: Json, editor: Editor, parent: Trail, positions: readonly number[]): void {
  const names = positions.map((position): Slice => {
    const name = json.nodeAt([...parent, position]).name();
    heap.borrow(HEAP_BYTES_PER_NAME);
    return name.copy();
  });
  for (const name of names.sort((a, b) => a.compare(b))) {
    const member = json.nodeAt(parent).entries();
    member.find(name);
    editor.removeMember(member);
  }
}
