import { decodeLatin1 } from '../protocol/bytes.ts';
import type { RespValue } from '../protocol/reply-parser.ts';
import { quote } from '../protocol/words.ts';

// Both forms are redis-cli's, to the byte, since scripts depend on them. They return latin1.

const EMPTY_NAMES = { array: 'array', set: 'set', push: 'push', map: 'hash' };
const INDEX_MARKS = { array: ')', set: '~', push: ')', map: '#' };

/** The form for people: typed, quoted and numbered. `indent` starts every line but the first. */
export function formatForTerminal(reply: RespValue, indent = ''): string {
  switch (reply.type) {
    case 'error':
    case 'integer':
    case 'double':
      return `(${reply.type}) ${reply.type === 'double' ? reply.text : reply.value}`;
    case 'bignum':
      return `(big number) ${reply.value}`;
    case 'bulk':
      return quote(decodeLatin1(reply.value));
    case 'null':
      return '(nil)';
    case 'status':
    case 'verbatim':
    case 'boolean':
      return formatRaw(reply);
    default:
      return formatAggregate(reply, indent);
  }
}

function formatAggregate({ type, value }: Extract<RespValue, { value: unknown[] }>, indent: string): string {
  if (value.length === 0) return `(empty ${EMPTY_NAMES[type]})`;
  const width = String(value.length).length;
  const inner = indent + ' '.repeat(width + 2);
  const lines = value.map((item, index) => {
    const label = `${String(index + 1).padStart(width)}${INDEX_MARKS[type]} `;
    if (!Array.isArray(item)) return label + formatForTerminal(item, inner);
    const gap = spansLines(item[1]) ? `\n${inner}` : '';
    return `${label}${formatForTerminal(item[0], inner)} => ${gap}${formatForTerminal(item[1], inner)}`;
  });
  return lines.join(`\n${indent}`);
}

function spansLines({ value }: RespValue): boolean {
  if (!Array.isArray(value) || value.length === 0) return false;
  return value.length > 1 || spansLines(Array.isArray(value[0]) ? value[0][1] : value[0]);
}

/** The form for programs: bare values, one a line. */
export function formatRaw(reply: RespValue): string {
  switch (reply.type) {
    case 'error':
      return `${reply.value}\n`;
    case 'bulk':
    case 'verbatim':
      return decodeLatin1(reply.value);
    case 'null':
      return '';
    case 'boolean':
      return `(${reply.value})`;
    case 'double':
      return reply.text;
    case 'map':
      return reply.value.map(([key, value]) => `${formatRaw(key)} ${formatRaw(value)}`).join('\n');
    case 'array':
    case 'set':
    case 'push':
      return reply.value.map(formatRaw).join('\n');
    default:
      return String(reply.value);
  }
}
