import type { DebugSpec } from '../../engine/dispatch/debug-table.ts';
import { piecesOf } from '../../keyspace/snapshot/pieces.ts';
import { NO_SUCH_KEY } from '../../protocol/command-error.ts';
import type { Slice } from '../../protocol/slice.ts';
import { FOOTER_BYTES } from '../../rdb/payload.ts';
import * as keyEntry from '../../structures/entries/key-entry.ts';
import { expandedLength } from '../../structures/packs/compressed-listpack.ts';
import type { ReadOnly } from '../../values/read-only.ts';
import type { Value } from '../../values/value.ts';

function quicklistFields({ cell, length }: ReadOnly<Value>): string[] {
  const nodes = piecesOf(cell);
  return [
    `ql_nodes:${nodes.length}`,
    `ql_avg_node:${(length / nodes.length).toFixed(2)}`,
    `ql_listpack_max:${cell.store.limits.listMaxListpackSize}`,
    `ql_compressed:${cell.store.limits.listCompressDepth > 0 ? 1 : 0}`,
    `ql_uncompressed_size:${nodes.reduce((sum, { pointer }) => sum + expandedLength(cell.arena, pointer), 0)}`,
  ];
}

export function debugObject(serialize: (value: ReadOnly<Value>) => Slice): DebugSpec {
  return {
    name: 'object',
    summary: 'Show how a key is stored.',
    syntax: 'key',
    arity: -3,
    run({ args, db, reply }) {
      const value = db.stored(args.at(2));
      if (!value) throw NO_SUCH_KEY;
      const { arena, entry } = value.cell;
      const fields = [
        `Value at:0x${(entry >>> 0).toString(16)} refcount:1 encoding:${value.encoding}`,
        // Without the payload's type and footer.
        `serializedlength:${serialize(value).length - 1 - FOOTER_BYTES}`,
        `lru:${keyEntry.access(arena, entry)} lru_seconds_idle:${db.usage.idleSeconds(value)}`,
        ...(value.encoding === 'quicklist' ? quicklistFields(value) : []),
      ];
      reply.status(fields.join(' '));
    },
  };
}
