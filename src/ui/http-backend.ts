import type { RespValue } from '../protocol/reply-parser.ts';
import type { Report } from '../remote/analysis/report.ts';
import type {
  Backend,
  FeedBatch,
  FeedRequest,
  InspectProgress,
  InspectRequest,
  RunRequest,
  Survey,
} from '../remote/backend/backend.ts';
import { decodeMessage } from '../remote/backend/wire.ts';

const UNREACHABLE = 'The program that serves this page does not answer. If it was started again, open its new address.';

/** Reaches the backend in the server that this page came from. */
export class HttpBackend implements Backend {
  survey(): Promise<Survey> {
    return call('survey', {});
  }

  run(request: RunRequest, signal?: AbortSignal): Promise<RespValue[]> {
    return call('run', request, signal);
  }

  feed(request: FeedRequest, listener: (batch: FeedBatch) => void, signal: AbortSignal): Promise<void> {
    return call('feed', request, signal, listener);
  }

  inspect(
    request: InspectRequest,
    listener: (progress: InspectProgress) => void,
    signal: AbortSignal,
  ): Promise<Report> {
    return call('inspect', request, signal, listener);
  }
}

async function call<Result, Event>(
  method: string,
  request: object,
  signal?: AbortSignal,
  listener?: (event: Event) => void,
): Promise<Result> {
  const unreachable = (cause: unknown): never => {
    throw new Error(UNREACHABLE, { cause });
  };
  const response = await fetch(`api/${method}`, { method: 'POST', body: JSON.stringify(request), signal }).catch(
    unreachable,
  );
  if (!response.ok || !response.body) throw new Error(await response.text());
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  for (let unfinished = ''; ; ) {
    const { value: text } = await reader.read().catch(unreachable);
    if (text === undefined) throw new Error(UNREACHABLE);
    const lines = text.split('\n');
    lines[0] = unfinished + lines[0];
    unfinished = lines.pop() as string;
    for (const message of lines.map(decodeMessage)) {
      if ('error' in message) throw new Error(message.error);
      if ('result' in message) return message.result as Result;
      listener?.(message.event as Event);
    }
  }
}
