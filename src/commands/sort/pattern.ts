import type { Database } from '../../keyspace/database.ts';
import { Args } from '../../protocol/args.ts';
import { ByteBuffer } from '../../protocol/byte-buffer.ts';
import { encodeLatin1 } from '../../protocol/bytes.ts';
import { Slice } from '../../protocol/slice.ts';
import { HashType } from '../../values/hash/hash.ts';
import { hasType } from '../../values/read-only.ts';
import { StringType } from '../../values/string/string-value.ts';
import { liveValue } from '../hashes/open-hash.ts';

const ARROW = '->';
const [STAR, MINUS, GREATER] = encodeLatin1('*->');
const ONLY_ARGUMENT = { first: 0, end: 1, step: 1 };

/** What BY and GET take: "#" for the element itself, or a key with a "*" for the element and maybe a "->field". */
export class Pattern {
  /** Without a "*" it names no key. */
  readonly namesKeys: boolean;
  readonly #isElement: boolean;
  readonly #prefix: Slice;
  readonly #suffix: Slice;
  readonly #field: Args | undefined;
  readonly #key = new ByteBuffer();

  constructor(pattern: Slice) {
    const bytes = pattern.toBuffer();
    const star = bytes.indexOf(STAR);
    const arrow = indexOfArrow(bytes, star + 1);
    const hasField = arrow >= 0 && arrow + ARROW.length < bytes.length;
    this.namesKeys = star >= 0;
    this.#isElement = pattern.is('#');
    this.#prefix = Slice.of(bytes.subarray(0, star));
    this.#suffix = Slice.of(bytes.subarray(star + 1, hasField ? arrow : undefined));
    this.#field = hasField ? Args.of([Slice.of(bytes.subarray(arrow + ARROW.length))]) : undefined;
  }

  /** The value for an element, borrowed. A key of the wrong type counts as missing. */
  lookUp(db: Database, element: Slice): Slice | undefined {
    if (!this.namesKeys) return this.#isElement ? element : undefined;
    const key = this.#key;
    key.length = 0;
    key.append(this.#prefix);
    key.append(element);
    key.append(this.#suffix);
    const value = db.read(key.contents());
    const field = this.#field;
    if (!field) return hasType(value, StringType) ? value.bytes() : undefined;
    if (!hasType(value, HashType)) return undefined;
    db.fieldExpiry.beforeRead(value, field, ONLY_ARGUMENT);
    return liveValue(db, value, field.at(0));
  }
}

function indexOfArrow(bytes: Uint8Array, from: number): number {
  return bytes.findIndex((byte, at) => at >= from && byte === MINUS && bytes[at + 1] === GREATER);
}
