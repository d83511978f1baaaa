import type { Call } from '../../../engine/dispatch/call.ts';
import type { CommandError } from '../../../protocol/command-error.ts';
import type { Reply } from '../../../protocol/reply.ts';
import type { ReadOnly } from '../../../values/read-only.ts';
import type { Json } from '../document.ts';
import type { JsonPath } from '../path/path.ts';
import { STOP } from '../path/selection.ts';
import type { JsonKind, JsonNode } from '../storage/node.ts';

/** An error, or null for a null reply. */
export type Refusal = CommandError | null;

/** What a reading command says of each match. */
export interface Question {
  answer(reply: Reply, node: JsonNode): void;
  /** For a legacy path without a match. */
  readonly noMatch: Refusal;
  /** Any other kind of match gets a null, or with a legacy path this error. */
  readonly only?: { readonly kind: JsonKind; readonly otherwise: CommandError };
}

export function refuse(reply: Reply, refusal: Refusal): void {
  if (refusal) throw refusal;
  reply.null();
}

/** A list of answers, or for a legacy path the first alone. */
export function answerMatches({ reply }: Call, json: ReadOnly<Json>, path: JsonPath, question: Question): void {
  const { answer, noMatch, only } = question;
  const start = reply.position;
  let count = 0;
  json.select(path, (node) => {
    count++;
    if (!only || node.kind === only.kind) answer(reply, node);
    else refuse(reply, path.isLegacy ? only.otherwise : null);
    return (path.isLegacy || reply.overflowed) && STOP;
  });
  if (!path.isLegacy) reply.array(count, start);
  else if (count === 0) refuse(reply, noMatch);
}
