import type { KeyCommands } from '../../codec/key-commands.ts';
import type { Walk } from '../../structures/arena/evacuation.ts';
import type { Writer } from '../value-type.ts';
import { walkStreamNode } from './checked-node.ts';
import { type FrozenGroup, type FrozenIdempotence, type FrozenStream, freezeStream } from './frozen-stream.ts';
import type { StreamValue } from './stream-value.ts';

export const rewrite: Writer<StreamValue, KeyCommands> = (stream, out, freezer) =>
  rewriteStream(freezeStream(stream, freezer), out);

/**
 * As in Redis, commands cannot bring back a consumer's times, the counts of past messages and retries, nor a pending
 * entry that was deleted from the stream.
 */
function* rewriteStream(stream: FrozenStream, out: KeyCommands): Walk {
  const { key } = out;
  for (const { masterId, listpack } of stream.nodes.items()) {
    for (const bytes of listpack)
      walkStreamNode(
        out.pack.reopen(bytes),
        masterId,
        (id, fieldCount) => out.command(['XADD', key, id.toString()], 2 * fieldCount),
        (text) => out.argument(text),
      );
    yield;
  }
  if (stream.length === 0) out.command(['XADD', key, 'MAXLEN', 0, '0-1', 'x', 'y']);
  const counts = ['ENTRIESADDED', stream.entriesAdded, 'MAXDELETEDID', stream.maxDeletedId.toString()];
  out.command(['XSETID', key, stream.lastId.toString(), ...counts]);
  for (const group of stream.groups) yield* rewriteGroup(group, out);
  if (stream.idempotence) yield* rewriteIdempotence(stream.idempotence, out);
}

function* rewriteGroup(
  { name, lastId, entriesRead, consumers, pending, releasedIds }: FrozenGroup,
  out: KeyCommands,
): Walk {
  const { key } = out;
  out.command(['XGROUP', 'CREATE', key, name, lastId.toString(), 'ENTRIESREAD', entriesRead]);
  for (const consumer of consumers) out.command(['XGROUP', 'CREATECONSUMER', key, name, consumer.name]);
  for (const { id, deliveredAtMs, deliveryCount, consumerName } of pending.items()) {
    const options = ['RETRYCOUNT', deliveryCount, 'FORCE'];
    if (consumerName)
      out.command(['XCLAIM', key, name, consumerName, 0, `${id}`, 'TIME', deliveredAtMs, 'JUSTID', ...options]);
    else out.command(['XNACK', key, name, 'FAIL', 'IDS', 1, `${id}`, ...options]);
    yield;
  }
  // Releasing them once more puts them in their order.
  for (const id of releasedIds.items()) yield out.command(['XNACK', key, name, 'FAIL', 'IDS', 1, `${id}`]);
}

function* rewriteIdempotence({ durationSeconds, maxMessages, producers }: FrozenIdempotence, out: KeyCommands): Walk {
  out.command(['XCFGSET', out.key, 'IDMP-DURATION', durationSeconds, 'IDMP-MAXSIZE', maxMessages]);
  for (const producer of producers.items())
    for (const { name, id } of producer.messages)
      yield out.command(['XIDMPRECORD', out.key, producer.name, name, `${id}`]);
}
