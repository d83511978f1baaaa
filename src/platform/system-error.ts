import { getSystemErrorMap } from 'node:util';

/** The cause alone, as C's strerror words it: "No such file or directory". */
export function describeSystemError(error: unknown): string {
  const { errno = 0, reason, message } = error as NodeJS.ErrnoException & { reason?: string };
  const cause = getSystemErrorMap().get(errno)?.[1] ?? reason ?? message;
  return cause.charAt(0).toUpperCase() + cause.slice(1);
}

export function errorCode(error: unknown): string | undefined {
  return (error as NodeJS.ErrnoException).code;
}
