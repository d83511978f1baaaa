// The routines of `../node/timers.ts`, which describes them. The globals are taken before fake timers can replace them.
const { clearTimeout, setTimeout } = globalThis;

const waiting: (() => void)[] = [];
let channel: InstanceType<typeof MessageChannel> | undefined;

/** A message is used because a browser delays nested timeouts by 4 ms, and those of a hidden tab by far more. */
export function runSoon<Argument = void>(task: (argument: Argument) => void, argument?: Argument): void {
  if (!channel) {
    channel = new MessageChannel();
    channel.port1.addEventListener('message', () => waiting.shift()?.());
    channel.port1.start();
  }
  waiting.push(() => task(argument as Argument));
  channel.port2.postMessage(undefined);
}

export function runAfter(delayMs: number, task: () => void): () => void {
  const timeout = setTimeout(task, delayMs);
  return () => clearTimeout(timeout);
}

export function delay(delayMs: number): Promise<void> {
  return new Promise((resolve) => setTimeout(resolve, delayMs));
}

/** A page lives on without being asked to. */
export function keepAlive(): () => void {
  return () => {};
}

export const monotonicMs: () => number = performance.now.bind(performance);

export const MONOTONIC_ORIGIN_MS: number = performance.timeOrigin;

export const realNowMs: () => number = Date.now;
