import type { ByteBuffer } from '../protocol/byte-buffer.ts';
import { writeCount } from '../protocol/encode-command.ts';
import type { Int64 } from '../protocol/integer.ts';
import type { Slice } from '../protocol/slice.ts';

export type Argument = Slice | string | Int64;

export const CRLF = '\r\n';

export function writeArgument(out: ByteBuffer, argument: Argument): void {
  const bytes = typeof argument === 'object' ? argument : String(argument);
  writeCount(out, '$', bytes.length);
  if (typeof bytes === 'string') out.appendText(bytes);
  else out.append(bytes);
  out.appendText(CRLF);
}

/** Writes a command, or its start if `more` arguments follow. */
export function writeCommand(out: ByteBuffer, parts: readonly Argument[], more = 0): void {
  writeCount(out, '*', parts.length + more);
  for (const part of parts) writeArgument(out, part);
}
