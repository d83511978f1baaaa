import type { Reply } from '../../protocol/reply.ts';
import type { Cursor } from '../../values/sorted-set/members.ts';

/** Sends `count` members from a cursor on. */
export function replyMembers(
  reply: Reply,
  cursor: Cursor,
  count: number,
  backwards: boolean,
  withScores: boolean,
): void {
  if (withScores) reply.pairs(count);
  else reply.array(count);
  for (let i = 0; i < count; i++, cursor.step(backwards)) replyMember(reply, cursor, withScores);
}

export function replyMember(reply: Reply, cursor: Cursor, withScore: boolean): void {
  if (withScore) reply.pair();
  reply.bulk(cursor.member());
  if (withScore) cursor.replyScore(reply);
}
