import { randomUUID } from 'node:crypto';
import type { Socket } from 'node:net';
import { setImmediate } from 'node:timers/promises';
import { encodeCommand } from '../../../protocol/encode-command.ts';
import { ReplyParser } from '../../../protocol/reply-parser.ts';
import { ask } from '../../../remote/ask.ts';
import { formatRaw } from '../../../remote/format-reply.ts';
import { BYTE_ORDER_MARK } from '../../../remote/typed-command.ts';
import type { ClientOptions } from '../options.ts';
import type { Output } from '../output.ts';
import type { Session } from '../session.ts';

/** `--pipe`: sends standard input as it is, without waiting for replies, and counts them. Returns the exit code. */
export async function pipeCommands(session: Session, output: Output, options: ClientOptions): Promise<number> {
  const { pipeTimeoutSeconds } = options;
  const connection = await session.connect();
  // The echo of this tells that the last reply has come, so a client that may not echo had better fail at once.
  const mark = randomUUID();
  await ask(connection, 'ECHO', mark);
  const socket = connection.takeSocket();
  const silence = new Error(`No replies for ${pipeTimeoutSeconds} seconds: exiting.`);
  const send = async (): Promise<void> => {
    await sendInput(socket);
    if (socket.destroyed) return;
    await output.write('All data transferred. Waiting for the last reply...\n');
    // The input's last line may lack its end.
    await write(socket, Buffer.concat([Buffer.from('\r\n'), encodeCommand(['ECHO', mark])]));
    socket.setTimeout(pipeTimeoutSeconds * 1000, () => socket.destroy(silence));
  };
  send().catch((error) => socket.destroy(error));
  const counts = { errors: 0, replies: 0 };
  try {
    await countReplies(socket, mark, counts);
    await output.write('Last reply received from server.\n');
  } catch (error) {
    console.error(error === silence ? silence.message : `The connection was lost: ${(error as Error).message}`);
    counts.errors++;
  } finally {
    process.stdin.destroy();
  }
  await output.write(`errors: ${counts.errors}, replies: ${counts.replies}\n`);
  return counts.errors > 0 ? 1 : 0;
}

async function sendInput(socket: Socket): Promise<void> {
  let isFirst = true;
  for await (const chunk of process.stdin as AsyncIterable<Buffer>) {
    const skippedBytes = isFirst ? BYTE_ORDER_MARK.exec(chunk.toString('latin1', 0, 3))?.[0].length : 0;
    isFirst = false;
    await write(socket, chunk.subarray(skippedBytes));
  }
}

async function write(socket: Socket, bytes: Uint8Array): Promise<void> {
  // A server answers malformed input with an error and hangs up. A write that then fails would lose that error unread.
  await setImmediate();
  await new Promise((resolve) => socket.write(bytes, resolve));
}

async function countReplies(socket: Socket, mark: string, counts: { errors: number; replies: number }): Promise<void> {
  const parser = new ReplyParser();
  for await (const chunk of socket) {
    parser.push(chunk);
    for (let reply = parser.next(); reply; reply = parser.next()) {
      if (reply.type === 'bulk' && reply.value.length === mark.length && formatRaw(reply) === mark) return;
      counts.replies++;
      if (reply.type !== 'error') continue;
      counts.errors++;
      process.stderr.write(`${reply.value}\n`, 'latin1');
    }
  }
  throw new Error('The server closed it');
}
