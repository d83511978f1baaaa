import type { RespValue } from '../../protocol/reply-parser.ts';
import { quote } from '../../protocol/words.ts';
import { formatRaw } from '../../remote/format-reply.ts';

/** redis-cli's JSON, as latin1. Bytes pass as they are, unless `isAscii` has them escaped as on a terminal. */
export function formatJson(reply: RespValue, isAscii: boolean): string {
  const format = (item: RespValue): string => formatJson(item, isAscii);
  const string = (text: string): string => JSON.stringify(isAscii ? quote(text).slice(1, -1) : text);
  switch (reply.type) {
    case 'error':
      return `error:${string(reply.value)}`;
    case 'status':
    case 'bulk':
    case 'verbatim':
      return string(formatRaw(reply));
    case 'double':
      return reply.text;
    case 'array':
    case 'set':
    case 'push':
      return `[${reply.value.map(format).join(',')}]`;
    case 'map':
      return `{${reply.value.map(([key, value]) => `${asName(format(key))}:${format(value)}`).join(',')}}`;
    default:
      return String(reply.value);
  }
}

function asName(json: string): string {
  return json.startsWith('"') ? json : JSON.stringify(json);
}
