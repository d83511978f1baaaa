import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import { decodeLatin1, fromByteString } from '../../protocol/bytes.ts';
import type { RespPair, RespValue } from '../../protocol/reply-parser.ts';
import { numberText } from '../../remote/analysis/wording.ts';
import { formatForTerminal } from '../../remote/format-reply.ts';
import { nameText } from '../../remote/name-text.ts';
import { isPlainText } from '../text.ts';

const ITEMS_AT_ONCE = 200;
const MAX_TEXT_BYTES = 64 * 1024;

/** A reply much as redis-cli prints it, but in colour, with UTF-8 as text and long lists a part at a time. */
export function ReplyView({ reply }: { reply: RespValue }): VNode {
  switch (reply.type) {
    case 'bulk':
    case 'verbatim':
      return <Text bytes={reply.value} />;
    case 'status':
      return <span class="good">{fromByteString(reply.value)}</span>;
    case 'error':
      return <span class="bad">(error) {fromByteString(reply.value)}</span>;
    case 'array':
    case 'set':
    case 'push':
    case 'map':
      return reply.value.length > 0 ? (
        <Items items={reply.value} />
      ) : (
        <span class="muted">{formatForTerminal(reply)}</span>
      );
    default:
      return <span class={reply.type === 'null' ? 'muted' : 'series-4'}>{formatForTerminal(reply)}</span>;
  }
}

/** A report such as INFO keeps its lines. */
function Text({ bytes }: { bytes: Uint8Array }): VNode {
  const lines = bytes.length <= MAX_TEXT_BYTES ? decodeLatin1(bytes).replaceAll('\r\n', '\n') : '';
  if (lines.includes('\n') && lines.endsWith('\n') && lines.length > 32 && isPlainText(lines))
    return <span>{fromByteString(lines).trimEnd()}</span>;
  return <span>"{nameText(bytes, MAX_TEXT_BYTES)}"</span>;
}

function Items({ items }: { items: readonly (RespValue | RespPair)[] }): VNode {
  const [count, setCount] = useState(ITEMS_AT_ONCE);
  return (
    <div class="reply-items">
      {items.slice(0, count).flatMap((item, at) => [
        <span key={at} class="muted">
          {at + 1})
        </span>,
        Array.isArray(item) ? (
          <div class="reply-pair">
            <ReplyView reply={item[0]} />
            <span class="muted">→</span>
            <ReplyView reply={item[1]} />
          </div>
        ) : (
          <ReplyView reply={item} />
        ),
      ])}
      {items.length > count && (
        <button type="button" class="link" onClick={() => setCount(count + 5 * ITEMS_AT_ONCE)}>
          Show more ({numberText(items.length - count)} left)
        </button>
      )}
    </div>
  );
}
