// The worker thread of `createServer({ thread: true })`. The application ends it once its server has closed.
import { type MessagePort, parentPort, workerData } from 'node:worker_threads';
import { dir } from '../../engine/config/core-settings.ts';
import { port } from '../../engine/config/peer-settings.ts';
import { Slice } from '../../protocol/slice.ts';
import { asBuffer } from '../../runtime/node/bytes.ts';
import type { Embedding } from '../embedding/embed.ts';
import { valueIn } from '../embedding/options.ts';
import type { Pipe, PipeKind } from '../embedding/pipe.ts';
import { startEmbedding } from '../embedding/start-embedding.ts';
import { bind } from '../network-settings.ts';
import { restBind, restPort, restToken } from '../rest/settings.ts';
import { type FromThread, packError, type ThreadData, type ToThread, unpooled, type Whereabouts } from './messages.ts';

const application = parentPort as MessagePort;
const { options, hasLog } = workerData as ThreadData;
const pipes = new Map<number, Pipe>();
const invocations = new Set<Promise<void>>();

function post(message: FromThread): void {
  application.postMessage(message);
}

function postWhereabouts({ handle, server }: Embedding): void {
  let url: Whereabouts['url'];
  try {
    url = handle.url;
  } catch (error) {
    url = packError(error as Error);
  }
  const hasFiles = (options.dir ?? valueIn(options.config, 'dir')) !== undefined;
  const { port, restUrl, restToken } = handle;
  const directory = hasFiles ? server.engine.config.of(dir).value : undefined;
  post({ type: 'whereabouts', whereabouts: { port, url, restUrl, restToken, dir: directory } });
}

function open({ openPipe, server }: Embedding, pipe: number, kind: PipeKind): void {
  const closed = (isAbrupt: boolean): void => {
    pipes.delete(pipe);
    post({ type: 'pipe-closed', pipe, isAbrupt });
  };
  if (server.loop.isClosed) return closed(true);
  pipes.set(pipe, openPipe(kind, { data: (bytes) => post({ type: 'data', pipe, bytes: unpooled(bytes) }), closed }));
}

function receive(embedding: Embedding, message: ToThread): void {
  if (message.type === 'open') return open(embedding, message.pipe, message.kind);
  if (message.type === 'write') return pipes.get(message.pipe)?.write(Slice.of(asBuffer(message.bytes)));
  if (message.type !== 'invoke') {
    pipes.get(message.pipe)?.[message.type]();
    if (message.type === 'destroy') pipes.delete(message.pipe);
    return;
  }
  const { id, method, args } = message;
  const invocation = (Reflect.apply(embedding.handle[method], undefined, args) as Promise<unknown>)
    .then(
      (value) => post({ type: 'result', id, value }),
      (error: Error) => post({ type: 'result', id, failure: packError(error) }),
    )
    .finally(() => invocations.delete(invocation));
  invocations.add(invocation);
}

async function serve(): Promise<Error | undefined> {
  const log = hasLog ? (line: string): void => post({ type: 'log', line }) : undefined;
  const embedding = await startEmbedding({ ...options, log });
  const tell = (): void => postWhereabouts(embedding);
  for (const spec of [port, bind, dir, restPort, restBind, restToken])
    embedding.server.engine.config.of<unknown>(spec).onChange(tell);
  tell();
  application.on('message', (message: ToThread) => receive(embedding, message));
  const failure = await embedding.server.closed;
  await Promise.all(invocations);
  return failure;
}

void serve()
  .catch((error: Error) => error)
  .then((failure) => post({ type: 'stopped', failure: failure && packError(failure) }));
