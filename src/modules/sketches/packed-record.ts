import type { Block } from '../../protocol/block.ts';

type Kind = 'u8' | 'u16' | 'u32' | 'u64' | 'double';

const BYTES: Readonly<Record<Kind, number>> = { u8: 1, u16: 2, u32: 4, u64: 8, double: 8 };

/** Named numbers that follow each other without gaps, each with its lowest byte first. */
export class PackedRecord<Name extends string> {
  readonly byteCount: number;
  readonly #fields: readonly [Name, Kind][];

  constructor(fields: Readonly<Record<Name, Kind>>) {
    this.#fields = Object.entries(fields) as [Name, Kind][];
    this.byteCount = this.#fields.reduce((sum, [, kind]) => sum + BYTES[kind], 0);
  }

  /** An integer past 2^53 is rounded. */
  read({ bytes, view }: Block, start: number): Record<Name, number> {
    const record = {} as Record<Name, number>;
    let at = start;
    for (const [name, kind] of this.#fields) {
      const field = bytes.subarray(at, at + BYTES[kind]);
      record[name] =
        kind === 'double' ? view.getFloat64(at, true) : field.reduceRight((sum, byte) => sum * 256 + byte, 0);
      at += BYTES[kind];
    }
    return record;
  }

  write(record: Readonly<Record<Name, number>>, { bytes, view }: Block, start: number): void {
    let at = start;
    for (const [name, kind] of this.#fields) {
      if (kind === 'double') view.setFloat64(at, record[name], true);
      else for (let i = 0; i < BYTES[kind]; i++) bytes[at + i] = Math.floor(record[name] / 2 ** (8 * i)) % 256;
      at += BYTES[kind];
    }
  }
}
