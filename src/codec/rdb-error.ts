/** Bytes that are no RDB, or one that holds something respite does not have. */
export class RdbError extends Error {
  readonly reason: string;
  /** Where the faulty record or element starts. */
  offset: number | undefined;

  constructor(reason: string) {
    super(reason);
    this.reason = reason;
  }

  at(offset: number): this {
    this.offset = offset;
    this.message = `${this.reason} at offset ${offset}`;
    return this;
  }
}

export function demand(condition: unknown, reason: string): asserts condition {
  if (!condition) throw new RdbError(reason);
}
