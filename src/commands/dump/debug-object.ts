import type { DebugSpec } from '../../engine/dispatch/debug-table.ts';
import { NO_SUCH_KEY } from '../../protocol/command-error.ts';
import type { Slice } from '../../protocol/slice.ts';
import { FOOTER_BYTES } from '../../rdb/payload.ts';
import type { EncodingLimits } from '../../values/encoding-limits.ts';
import { ListType } from '../../values/list/list-value.ts';
import { hasType, type ReadOnly } from '../../values/read-only.ts';
import type { Value } from '../../values/value.ts';

function quicklistFields(value: ReadOnly<Value>, limits: EncodingLimits): string[] {
  if (!hasType(value, ListType) || value.isPacked) return [];
  const { nodeCount, hasCompressedNode, expandedBytes } = value.summarizeNodes();
  return [
    `ql_nodes:${nodeCount}`,
    `ql_avg_node:${(value.length / nodeCount).toFixed(2)}`,
    `ql_listpack_max:${limits.listMaxListpackSize}`,
    `ql_compressed:${hasCompressedNode ? 1 : 0}`,
    `ql_uncompressed_size:${expandedBytes}`,
  ];
}

export function debugObject(serialize: (value: ReadOnly<Value>) => Slice, limits: EncodingLimits): DebugSpec {
  return {
    name: 'object',
    summary: 'Show how a key is stored.',
    syntax: 'key',
    arity: -3,
    run({ args, db, reply }) {
      const value = db.stored(args.at(2));
      if (!value) throw NO_SUCH_KEY;
      const { address, accessBits } = db.usage.headerOf(value);
      const fields = [
        `Value at:0x${address.toString(16)} refcount:1 encoding:${value.encoding}`,
        // Without the payload's type and footer.
        `serializedlength:${serialize(value).length - 1 - FOOTER_BYTES}`,
        `lru:${accessBits} lru_seconds_idle:${db.usage.idleSeconds(value)}`,
        ...quicklistFields(value, limits),
      ];
      reply.status(fields.join(' '));
    },
  };
}
