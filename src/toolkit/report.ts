import { asText, warn } from '#runtime/toolkit';

export type Report = (error: unknown) => void;

const WARNING_GAP_MS = 60_000;

/** Where errors go that have no caller: to `onError`, or else to a process warning, at most one a minute. */
export function reporter(owner: string, onError: ((error: unknown) => unknown) | undefined): Report {
  let quietUntil = 0;
  const warnRarely: Report = (error) => {
    if (performance.now() < quietUntil) return;
    quietUntil = performance.now() + WARNING_GAP_MS;
    warn(`${owner}: ${messageOf(error)}`);
  };
  if (!onError) return warnRarely;
  return (error) => void (async () => onError(error))().catch(warnRarely);
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message || error.name : asText(error);
}

export function ignore(): void {}
