import type { Int64 } from '../../protocol/integer.ts';
import type { Reply } from '../../protocol/reply.ts';

/** The reply of an INFO command: a map from labels to integers, with null for what does not apply. */
export function replyFacts(reply: Reply, facts: Readonly<Record<string, Int64 | undefined>>): void {
  const entries = Object.entries(facts);
  reply.map(entries.length);
  for (const [label, value] of entries) {
    reply.status(label);
    replyFact(reply, value);
  }
}

export function replyFact(reply: Reply, value: Int64 | undefined): void {
  if (value === undefined) reply.null();
  else reply.integer(value);
}
