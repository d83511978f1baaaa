/** The `code` of each error that the API throws. docs/errors.md says what they mean. */
export type ErrorCode =
  | 'RESPITE_INVALID_ARGUMENT'
  | 'RESPITE_INVALID_CONFIG'
  | 'RESPITE_DIR_IN_USE'
  | 'RESPITE_PORT_IN_USE'
  | 'RESPITE_START_FAILED'
  | 'RESPITE_ERROR_REPLY'
  | 'RESPITE_CLOSED'
  | 'RESPITE_BUSY'
  | 'RESPITE_UNAVAILABLE'
  | 'RESPITE_NOT_SETTLED'
  | 'RESPITE_SAVE_FAILED'
  | 'RESPITE_CRASHED';

export interface RespiteError extends Error {
  readonly code: ErrorCode;
  /** With RESPITE_DIR_IN_USE: the process that has the directory. */
  readonly pid?: number;
  /** With RESPITE_DIR_IN_USE: where its server listens, if it does. */
  readonly url?: string;
}

export function apiError(code: ErrorCode, message: string, options?: { readonly cause: unknown }): RespiteError {
  return Object.assign(new Error(message, options), { code });
}

export function invalidArgument(message: string, Kind: new (message: string) => Error = TypeError): RespiteError {
  return Object.assign(new Kind(message), { code: 'RESPITE_INVALID_ARGUMENT' as const });
}

/** Gives a code to an error from further down, unless it has one of these. A system's own error becomes the cause. */
export function withCode(code: ErrorCode, error: Error & { code?: unknown }): RespiteError {
  if (error.code === undefined) return Object.assign(error, { code });
  return String(error.code).startsWith('RESPITE_')
    ? (error as RespiteError)
    : apiError(code, error.message, { cause: error });
}
