import { CommandError } from '../../../protocol/command-error.ts';
import { Slice } from '../../../protocol/slice.ts';
import { byteOffset, NULL, type Pointer } from '../../../structures/arena/pointer.ts';
import { runBytes, STRING_HEAD_BYTES, STRING_LENGTH } from './allocations.ts';
import type { BigContainers } from './big-containers.ts';
import type { Builder } from './builder.ts';
import { MAX_TEXT_BYTES, SIZED_HEAD_BYTES } from './encoding.ts';
import type { Journal } from './journal.ts';
import type { JsonNode } from './node.ts';

export const TOO_BIG = new CommandError('ERR the document would be longer than 512 MB as JSON text');
/** A write that copies a large value to many places is stopped here, long before it could fill the memory. */
const MAX_ADDED_BYTES = 2 * MAX_TEXT_BYTES;
/** A big string that outgrows its allocation gets this many times what it needs. */
const STRING_GROWTH = 1.25;

/**
 * Changes the values of a document. What is to go in is first written to the builder, which each edit leaves empty.
 * An edit ends the use of all nodes of that document.
 */
export class Editor {
  /** A running total of the bytes that edits have put in. */
  addedBytes = 0;
  readonly #journal: Journal;
  readonly #builder: Builder;
  readonly #containers: BigContainers;

  constructor(journal: Journal, builder: Builder, containers: BigContainers) {
    this.#journal = journal;
    this.#builder = builder;
    this.#containers = containers;
  }

  /** Puts the builder's value in a node's place. */
  replace(node: JsonNode): void {
    this.#journal.freeLinked(node.block, node.at, node.end);
    this.#put(node, this.#added());
    this.#builder.clear();
  }

  /** Adds the builder's `count` values to an array. */
  insert(array: JsonNode, position: number, count: number): void {
    this.#splice(array, position, 0, this.#added(), count);
    this.#builder.clear();
  }

  /** Removes elements of an array. */
  remove(array: JsonNode, position: number, count: number): void {
    const element = array.entries();
    for (let hasMore = element.seek(position); hasMore && element.position < position + count; hasMore = element.next())
      this.#journal.freeLinked(element.block, element.at, element.end);
    this.#splice(array, position, count, new Slice(), 0);
    this.#builder.clear();
  }

  /** Adds the builder's name and value to an object that has no such member. */
  addMember(object: JsonNode, name: Slice): void {
    const header = object.link;
    this.#splice(object, object.count, 0, this.#added(), 1);
    if (header !== NULL) this.#containers.memberAdded(header, name);
    this.#builder.clear();
  }

  /** As in Redis, the object's last member takes the place of the removed one. */
  removeMember(member: JsonNode): void {
    const { header, position } = member;
    const object = member.parent as JsonNode;
    const { buffer } = this.#builder;
    const last = object.entries();
    last.seek(object.count - 1);
    const moves = last.position !== position;
    if (header !== NULL) this.#containers.beforeRemoval(member, last);
    this.#journal.freeLinked(member.block, member.entryAt, member.end);
    if (moves) buffer.appendRange(last.block, last.entryAt, last.end);
    if (header === NULL) {
      if (moves) buffer.appendRange(member.block, member.end, last.entryAt);
      this.#rewriteSmall(object, member.entryAt, object.end, this.#builder.since(0));
    } else {
      this.#splice(object, last.position, 1, new Slice(), 0);
      if (moves) this.#splice(object, position, 1, this.#builder.since(0), 1);
    }
    this.#builder.clear();
  }

  appendToString(node: JsonNode, suffix: Slice): void {
    const { arena } = this.#journal;
    const string = node.string();
    const length = string.length + suffix.length;
    if (node.link === NULL) {
      this.#builder.string(string, suffix);
      this.replace(node);
    } else if (STRING_HEAD_BYTES + length <= arena.sizeOf(node.link)) {
      this.#journal.touchWord(node.link, STRING_LENGTH);
      this.#extend(node.link, suffix);
      this.addedBytes += suffix.length;
    } else {
      this.#extend(this.#builder.bigString(string, Math.ceil(length * STRING_GROWTH)), suffix);
      this.replace(node);
    }
  }

  /** Gives an empty root the builder's value. */
  plant(root: Pointer): void {
    this.#containers.tree.fill(root, 1, this.#builder.since(0), 1);
    this.#builder.clear();
  }

  #added(): Slice {
    const run = this.#builder.since(0);
    this.addedBytes += runBytes(this.#journal.arena, run.block, run.start, run.end);
    if (this.addedBytes > MAX_ADDED_BYTES) throw TOO_BIG;
    return run;
  }

  #extend(string: Pointer, suffix: Slice): void {
    const { arena } = this.#journal;
    const length = arena.getInt(string, STRING_LENGTH);
    suffix.copyTo(arena.block(string), byteOffset(string) + STRING_HEAD_BYTES + length);
    arena.setInt(string, STRING_LENGTH, length + suffix.length);
  }

  #splice(container: JsonNode, position: number, removeCount: number, run: Slice, count: number): void {
    const width = container.isObject ? 2 : 1;
    if (container.link !== NULL)
      return this.#containers.tree.splice(container.link, width, position, removeCount, run, count);
    const entry = container.entries();
    const from = entry.seek(position) ? entry.entryAt : container.end;
    const to = removeCount === 0 ? from : entry.seek(position + removeCount) ? entry.entryAt : container.end;
    this.#rewriteSmall(container, from, to, run);
  }

  /** A change of size spreads outwards, but no further than the nearest big container. */
  #put(node: JsonNode, value: Slice): void {
    if (value.length === node.end - node.at) {
      this.#journal.touch(node.leaf);
      value.copyTo(node.block, node.at);
    } else if (node.header === NULL) {
      this.#rewriteSmall(node.parent as JsonNode, node.at, node.end, value);
    } else if (node.isMember) {
      const { buffer, position } = this.#builder;
      buffer.appendRange(node.block, node.entryAt, node.at);
      buffer.append(value);
      this.#containers.tree.splice(node.header, 2, node.position, 1, this.#builder.since(position), 1);
    } else {
      this.#containers.tree.splice(node.header, 1, node.position, 1, value, 1);
    }
  }

  #rewriteSmall(container: JsonNode, from: number, to: number, run: Slice): void {
    const builder = this.#builder;
    const start = builder.open(container.tag);
    builder.buffer.appendRange(container.block, container.at + SIZED_HEAD_BYTES, from);
    builder.buffer.append(run);
    builder.buffer.appendRange(container.block, to, container.end);
    builder.close(start);
    this.#put(container, builder.since(start));
  }
}
