// A lesson's servers run here, where a hidden tab does not slow their timers, and any script can be stopped.
import type { RespiteError } from '../src/index.ts';
import { DiskError } from '../src/persistence/disk.ts';
import { STAGES } from './lessons/stages.ts';
import type { StageNews, StageRequest } from './page/messages.ts';
import { sleep } from './scripts/sleep.ts';
import type { Stage } from './scripts/stage.ts';

const LOOK_MS = 100;

const tell = (news: StageNews): void => postMessage(news);
let stage: Stage;
let lastView = '';

async function look(): Promise<void> {
  try {
    const view = await stage.look();
    const text = JSON.stringify(view);
    if (text !== lastView) tell({ kind: 'view', view });
    lastView = text;
  } catch (error) {
    // A server may be loading or going down, or a file being replaced. The next look finds it otherwise.
    const isPassing = error instanceof DiskError || (error as RespiteError).code?.startsWith('RESPITE_');
    if (!isPassing) throw error;
  }
}

async function keepLooking(): Promise<never> {
  for (;;) await sleep(LOOK_MS).then(look);
}

async function serve(request: StageRequest): Promise<void> {
  if (request.kind === 'start') {
    stage = await STAGES[request.stage]();
    keepLooking().catch(reportError);
  } else {
    await stage.run(request.script, { isWatching: request.isWatching, print: (line) => tell({ kind: 'line', line }) });
  }
  await look();
}

addEventListener('message', ({ data }: MessageEvent<StageRequest>) =>
  serve(data).then(
    () => tell({ kind: 'ended' }),
    (error) => tell({ kind: 'ended', problem: String(error).replace(/^Error: /, '') }),
  ),
);
