import type { IncomingHttpHeaders } from 'node:http';
import { Slice } from '../../protocol/slice.ts';
import { HttpError } from '../http-error.ts';
import { CommandBatch } from './command-batch.ts';
import type { Exchange } from './exchange.ts';
import { readJsonCommands } from './json-commands.ts';
import { JsonReplies, type StringEncoding } from './json-replies.ts';
import type { ReplyToken } from './reply-tokens.ts';
import type { RequestTarget } from './request-target.ts';
import { ServerSentEvents } from './server-sent-events.ts';

/** Runs a request's commands, and writes their replies. */
export type Route = (exchange: Exchange) => Promise<void>;

type Format = StringEncoding | 'resp2';

const STREAMING_COMMANDS = ['subscribe', 'psubscribe', 'ssubscribe', 'monitor'];

/** Throws a HttpError for a malformed request, before any of it has run. */
export function routeFor({ path, options }: RequestTarget, headers: IncomingHttpHeaders, body: Buffer): Route {
  const format = formatOf(headers);
  const name = path[0]?.toLowerCase();
  if (name === undefined) return single(readJsonCommands(body, 'one'), format);
  if (name === 'pipeline' && path.length === 1) return pipeline(readJsonCommands(body, 'many'), format);
  if (name === 'multi-exec' && path.length === 1)
    return transaction(readJsonCommands(body, 'many'), format === 'resp2' ? 'utf8' : format);
  if (STREAMING_COMMANDS.includes(name)) return eventStream(name, CommandBatch.of(path));
  return single(CommandBatch.of([...path, ...(body.length > 0 ? [body] : []), ...options]), format);
}

function formatOf(headers: IncomingHttpHeaders): Format {
  const format = String(headers['upstash-response-format'] ?? 'json').toLowerCase();
  const isBase64 = String(headers['upstash-encoding']).toLowerCase() === 'base64';
  if (format === 'json') return isBase64 ? 'base64' : 'utf8';
  if (format !== 'resp2') throw new HttpError(400, 'ERR Upstash-Response-Format must be json or resp2');
  if (isBase64) throw new HttpError(400, 'ERR a resp2 response cannot be encoded in base64');
  return format;
}

function writerFor({ out, response }: Exchange, format: Format, replyDepth = 0): (token: ReplyToken) => void {
  if (format === 'resp2') {
    response.setHeader('Content-Type', 'application/octet-stream');
    return ({ raw }) => out.append(Slice.of(raw));
  }
  const json = new JsonReplies(out, format, replyDepth);
  return (token) => json.write(token);
}

function single(command: CommandBatch, format: Format, replyDepth = 0): Route {
  return (exchange) => {
    const write = writerFor(exchange, format, replyDepth);
    return exchange.ask(command, (token) => {
      if (token.type === 'error' && token.depth === 0) exchange.response.statusCode = 400;
      write(token);
    });
  };
}

function pipeline(commands: CommandBatch, format: Format): Route {
  return async (exchange) => {
    if (format !== 'resp2') exchange.out.appendText('[');
    await exchange.ask(commands, writerFor(exchange, format));
    if (format !== 'resp2') exchange.out.appendText(']');
  };
}

/** Each step awaits the one before: were MULTI refused, the commands behind it would run one by one. */
function transaction(commands: CommandBatch, encoding: StringEncoding): Route {
  return async (exchange) => {
    exchange.permittedCommand = 'multi';
    const refusal = await exchange.firstError(CommandBatch.of(['MULTI']));
    if (refusal) throw new HttpError(400, refusal);
    exchange.permittedCommand = '';
    exchange.mustQueue = true;
    const error = await exchange.firstError(commands);
    if (error) throw new HttpError(400, `EXECABORT Transaction discarded because of: ${error}`);
    exchange.permittedCommand = 'exec';
    await single(CommandBatch.of(['EXEC']), encoding, 1)(exchange);
  };
}

function eventStream(name: string, command: CommandBatch): Route {
  return (exchange) => {
    const events = new ServerSentEvents(exchange.out);
    const take = (token: ReplyToken): void => {
      if (token.type === 'error') throw new HttpError(400, token.content.toString());
      events.write(token);
    };
    exchange.permittedCommand = name;
    exchange.startEventStream();
    return exchange.ask(command, take, Number.POSITIVE_INFINITY);
  };
}
