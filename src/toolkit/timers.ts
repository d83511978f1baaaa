/** Keeps a timer from holding the process open. Under jsdom a timer is a number, and ends with its window. */
export function inBackground(timer: NodeJS.Timeout): NodeJS.Timeout {
  timer.unref?.();
  return timer;
}
