import { type Block, EMPTY_BLOCK } from '../../../protocol/block.ts';
import { parseInt64 } from '../../../protocol/integer.ts';
import { Slice } from '../../../protocol/slice.ts';
import type { Arena } from '../../../structures/arena/arena.ts';
import { byteOffset, NULL, type Pointer, wordOffset } from '../../../structures/arena/pointer.ts';
import type { ValueStore } from '../../../values/value-store.ts';
import { bigString, COUNT, INDEX, Kind, kindOf, NODE_HEAD_BYTES, nodeBytes, TREE } from './allocations.ts';
import {
  ARRAY,
  BIG_ARRAY,
  BIG_OBJECT,
  BIG_STRING,
  countValues,
  FLOAT_TEXT,
  floatAt,
  INTEGER_TEXT,
  isBig,
  isFloat,
  JSON_NULL,
  linkAt,
  OBJECT,
  SIZED_HEAD_BYTES,
  STRING,
  skip,
  skipMany,
  TRUE,
} from './encoding.ts';
import * as memberIndex from './member-index.ts';

/** As JSON.TYPE names them: a `number` is a float. */
export type JsonKind = 'null' | 'boolean' | 'integer' | 'number' | 'string' | 'array' | 'object';

/** The bytes of the string whose tag is at `at`. */
function stringAt(arena: Arena, block: Block, at: number, into: Slice): Slice {
  const tag = block.bytes[at];
  if (tag === BIG_STRING) return bigString(arena, linkAt(block, at), into);
  return into.point(block, at + (tag === STRING ? SIZED_HEAD_BYTES : 1), skip(block.bytes, at));
}

/**
 * One value of a stored document, and a cursor that can move on to its siblings. It is valid until the document
 * changes, and while the nodes above it stay where they are.
 */
export class JsonNode {
  readonly store: ValueStore;
  readonly parent: JsonNode | undefined;
  /** That of the big container, or the root, which it is an entry of. NULL inside a small container. */
  readonly header: Pointer;
  readonly isMember: boolean;
  /** Among its siblings. */
  position = -1;
  leaf = NULL;
  block: Block = EMPTY_BLOCK;
  /** Where its name starts, or else its value. */
  entryAt = 0;
  at = 0;
  #runEnd = 0;

  /** The cursor starts before the first entry. */
  constructor(store: ValueStore, header: Pointer, isMember: boolean, parent?: JsonNode) {
    this.store = store;
    this.parent = parent;
    this.header = header;
    this.isMember = isMember;
    if (!parent || header !== NULL) return;
    this.leaf = parent.leaf;
    this.block = parent.block;
    this.at = parent.at + SIZED_HEAD_BYTES;
    this.#runEnd = parent.end;
  }

  get tag(): number {
    return this.block.bytes[this.at];
  }

  get end(): number {
    return skip(this.block.bytes, this.at);
  }

  get kind(): JsonKind {
    const { tag } = this;
    if (tag < INTEGER_TEXT || tag === STRING || tag === BIG_STRING) return 'string';
    if (tag < FLOAT_TEXT) return 'integer';
    if (isFloat(tag)) return 'number';
    if (tag <= TRUE) return tag === JSON_NULL ? 'null' : 'boolean';
    return this.isArray ? 'array' : 'object';
  }

  get isArray(): boolean {
    return this.tag === ARRAY || this.tag === BIG_ARRAY;
  }

  get isObject(): boolean {
    return this.tag === OBJECT || this.tag === BIG_OBJECT;
  }

  get isContainer(): boolean {
    return this.isArray || this.isObject;
  }

  get isNumeric(): boolean {
    const { kind } = this;
    return kind === 'integer' || kind === 'number';
  }

  get isTrue(): boolean {
    return this.tag === TRUE;
  }

  /** What a big value points to, or else NULL. */
  get link(): Pointer {
    return isBig(this.tag) ? linkAt(this.block, this.at) : NULL;
  }

  /** A container's elements or members. */
  get count(): number {
    if (isBig(this.tag)) return this.store.arena.getInt(this.link, COUNT);
    return countValues(this.block.bytes, this.at + SIZED_HEAD_BYTES, this.end) >> (this.isObject ? 1 : 0);
  }

  /** Its position in each container, from the outermost in. */
  get trail(): number[] {
    const trail: number[] = [];
    for (let node: JsonNode = this; node.parent; node = node.parent) trail.push(node.position);
    return trail.reverse();
  }

  /** A string's UTF-8 bytes. */
  string(into = new Slice()): Slice {
    return stringAt(this.store.arena, this.block, this.at, into);
  }

  /** A member's name. */
  name(into = new Slice()): Slice {
    return stringAt(this.store.arena, this.block, this.entryAt, into);
  }

  /** An integer or a float. An integer beyond 2^53 is rounded. */
  number(): number {
    return Number(this.exactNumber());
  }

  exactNumber(): number | bigint {
    const { tag, block, at } = this;
    if (isFloat(tag)) return floatAt(block, at);
    const text = new Slice(block, at + 1, this.end);
    return parseInt64(text) ?? BigInt(text.toString());
  }

  /** A cursor on a container's entries: `for (const entry = node.entries(); entry.next(); )`. */
  entries(): JsonNode {
    return new JsonNode(this.store, this.link, this.isObject, this);
  }

  // Each move returns whether there is such an entry. If not, the cursor is of no more use but to `find`.

  next(): boolean {
    const at = this.position < 0 ? this.at : this.end;
    if (at < this.#runEnd) return this.#land(at, this.position + 1);
    return this.header !== NULL && this.seek(this.position + 1);
  }

  seek(position: number): boolean {
    if (this.header !== NULL) return this.#seekInTree(position);
    if (position <= this.position) this.#rewind();
    while (this.position < position) if (!this.next()) return false;
    return true;
  }

  /** Moves to a member by its name. */
  find(name: Slice): boolean {
    const { arena, hasher } = this.store;
    if (this.header !== NULL) {
      const isAt = (position: number): boolean => this.#seekInTree(position) && this.#isNamed(name);
      return memberIndex.probe(arena, arena.getPointer(this.header, INDEX), hasher.hash(name), isAt) > 0;
    }
    for (this.#rewind(); this.next(); ) if (this.#isNamed(name)) return true;
    return false;
  }

  #isNamed(name: Slice): boolean {
    const tag = this.block.bytes[this.entryAt];
    if (tag >= INTEGER_TEXT) return this.name().equals(name);
    return tag === name.length && this.block.matches(this.entryAt + 1, name.block, name.start, tag);
  }

  #rewind(): void {
    this.at = (this.parent as JsonNode).at + SIZED_HEAD_BYTES;
    this.position = -1;
  }

  #seekInTree(position: number): boolean {
    const { arena } = this.store;
    if (position >= arena.getInt(this.header, COUNT)) return false;
    let node = arena.getPointer(this.header, TREE);
    let place = position;
    while (kindOf(arena, node) === Kind.branch) {
      const words = arena.words(node);
      let child = wordOffset(node) + NODE_HEAD_BYTES / 4;
      for (; place >= words[child]; child += 2) place -= words[child];
      node = words[child + 1] as Pointer;
    }
    this.leaf = node;
    this.block = arena.block(node);
    this.#runEnd = byteOffset(node) + nodeBytes(arena, node);
    const valuesBefore = this.isMember ? 2 * place : place;
    return this.#land(skipMany(this.block.bytes, byteOffset(node) + NODE_HEAD_BYTES, valuesBefore), position);
  }

  #land(entryAt: number, position: number): true {
    this.entryAt = entryAt;
    this.at = this.isMember ? skip(this.block.bytes, entryAt) : entryAt;
    this.position = position;
    return true;
  }
}
