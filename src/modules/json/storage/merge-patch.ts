import type { Builder } from './builder.ts';
import type { Editor } from './editor.ts';
import { OBJECT } from './encoding.ts';
import type { JsonNode } from './node.ts';

/** Applies an RFC 7396 patch. Every edit ends the use of the target's node, so `locate` finds it anew. */
export function mergePatch(builder: Builder, editor: Editor, locate: () => JsonNode, patch: JsonNode): void {
  const target = locate();
  if (!patch.isObject || !target.isObject) {
    writeWithoutNulls(builder, patch);
    return editor.replace(target);
  }
  for (const change = patch.entries(); change.next(); ) {
    const name = change.name();
    const object = locate();
    const member = object.entries();
    if (!member.find(name)) {
      if (change.kind === 'null') continue;
      builder.string(name);
      writeWithoutNulls(builder, change);
      editor.addMember(object, name);
    } else if (change.kind === 'null') {
      editor.removeMember(member);
    } else {
      const locateMember = (): JsonNode => {
        const found = locate().entries();
        found.seek(member.position);
        return found;
      };
      mergePatch(builder, editor, locateMember, change);
    }
  }
}

/** What a patch makes of a value that is no object. */
function writeWithoutNulls(builder: Builder, patch: JsonNode): void {
  if (!patch.isObject) return builder.copyOf(patch);
  const start = builder.open(OBJECT);
  for (const member = patch.entries(); member.next(); ) {
    if (member.kind === 'null') continue;
    builder.string(member.name());
    writeWithoutNulls(builder, member);
  }
  builder.close(start);
}
