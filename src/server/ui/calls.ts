// The server's side of `remote/backend/wire.ts`.
import type { IncomingMessage, ServerResponse } from 'node:http';
import type { Backend, FeedBatch, FeedRequest, InspectRequest, RunRequest } from '../../remote/backend/backend.ts';
import { encodeMessage, type WireMessage } from '../../remote/backend/wire.ts';
import { HttpError } from '../http-error.ts';

type Body = Partial<RunRequest & FeedRequest & InspectRequest>;

const MAX_BODY_BYTES = 32 * 1024 * 1024;

export async function answerCall(
  backend: Backend,
  method: string,
  request: IncomingMessage,
  response: ServerResponse,
): Promise<void> {
  const left = new AbortController();
  response.on('close', () => left.abort());
  const work = start(backend, method, await readBody(request), response, left.signal);
  response.setHeader('content-type', 'application/x-ndjson');
  const last = await work.then(
    (result): WireMessage => ({ result: result ?? null }),
    (error: Error): WireMessage => ({ error: error.message }),
  );
  response.end(encodeMessage(last));
}

function start(
  backend: Backend,
  method: string,
  body: Body,
  response: ServerResponse,
  signal: AbortSignal,
): Promise<unknown> {
  const tell = (event: unknown): void => void (response.writableEnded || response.write(encodeMessage({ event })));
  let skipped = 0;
  // A page that does not keep up misses messages, which would otherwise pile up here.
  const tellBatch = (batch: FeedBatch): void => {
    skipped += batch.skipped;
    if (response.writableNeedDrain) skipped += batch.items.length;
    else {
      tell({ items: batch.items, skipped });
      skipped = 0;
    }
  };
  if (method === 'survey') return backend.survey();
  if (method === 'run' && isRun(body)) return backend.run(body, signal);
  if (method === 'feed' && isFeed(body)) return backend.feed(body, tellBatch, signal);
  if (method === 'inspect' && isInspect(body)) return backend.inspect(body, tell, signal);
  throw new HttpError(400, 'This is no call that respite ui knows.');
}

async function readBody(request: IncomingMessage): Promise<Body> {
  // Without a length the size could not be checked before the body is read.
  if (!(Number(request.headers['content-length']) <= MAX_BODY_BYTES))
    throw new HttpError(413, `A request must state its length, and have ${MAX_BODY_BYTES / 2 ** 20} MB at most.`);
  const text = Buffer.concat(await request.toArray()).toString();
  try {
    return JSON.parse(text) ?? {};
  } catch {
    throw new HttpError(400, 'The request is not JSON.');
  }
}

/** A character above 255 would lose its high byte on the way, and so be another word than the one that was checked. */
function isWords(value: unknown): boolean {
  return Array.isArray(value) && value.every((word) => typeof word === 'string' && !/[\u0100-\uffff]/.test(word));
}

function isRun(body: Body): body is RunRequest {
  const { node, db, commands } = body;
  return typeof node === 'string' && Number.isInteger(db) && Array.isArray(commands) && commands.every(isWords);
}

function isFeed(body: Body): body is FeedRequest {
  return isWords(body.nodes) && isWords(body.command);
}

function isInspect(body: Body): body is InspectRequest {
  const { thresholds, prefixRule, top } = body.options ?? {};
  const counts = [thresholds?.stringBytes, thresholds?.elements, prefixRule?.depth, top];
  return (
    isWords(body.nodes) &&
    isWords([prefixRule?.separator]) &&
    prefixRule?.separator !== '' &&
    counts.every(Number.isSafeInteger)
  );
}
