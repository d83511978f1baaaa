/** A program that was started. It is only ever polled, so nothing of it runs inside the server. */
export interface Program {
  /** 0 if it could not be started. */
  readonly pid: number;
  /** Set once it has ended. `signal` is 0 unless one ended it. */
  readonly outcome: { readonly exitCode: number; readonly signal: number } | undefined;
  kill(): void;
}

/** Runs other programs, never through a shell. Paths and arguments are latin1, and a path is relative to `directory`. */
export interface Programs {
  isExecutable(directory: string, path: string): boolean;
  start(directory: string, path: string, args: readonly string[]): Program;
}
