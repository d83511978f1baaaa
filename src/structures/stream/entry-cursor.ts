import { NULL, type Pointer } from '../arena/pointer.ts';
import { BACKWARD, type Direction, FORWARD } from '../radix-tree/radix-tree.ts';
import type { StreamLayout } from './layout.ts';
import { StreamNode } from './node.ts';
import { StreamId } from './stream-id.ts';

/** Walks the live entries of a stream between two IDs. A change to the stream's entries ends its validity. */
export class EntryCursor {
  /** Stands on the current entry, and gives its fields and values. */
  readonly node: StreamNode;
  id = StreamId.MIN;
  readonly #layout: StreamLayout;
  #stream: Pointer = NULL;
  #from = StreamId.MIN;
  #to = StreamId.MIN;
  #direction: Direction = FORWARD;
  #hasStarted = false;

  constructor(layout: StreamLayout) {
    this.#layout = layout;
    this.node = new StreamNode(layout);
  }

  /** Both ends are included, and `from` is the greater one of a backward walk. */
  start(stream: Pointer, from: StreamId, to: StreamId, direction: Direction): this {
    this.#stream = stream;
    this.#from = from;
    this.#to = to;
    this.#direction = direction;
    this.#hasStarted = false;
    return this;
  }

  /** Moves to the next entry, or returns false, after which it must not be called again. */
  next(): boolean {
    const direction = this.#direction;
    for (let isOnEntry = this.#hasStarted ? this.#step() : this.#seek(); isOnEntry; isOnEntry = this.#step()) {
      if (this.node.isDeleted) continue;
      const { id } = this.node;
      if (id.compare(this.#from) === -direction) continue;
      this.id = id;
      return id.compare(this.#to) !== direction;
    }
    return false;
  }

  #seek(): boolean {
    this.#hasStarted = true;
    const { nodes } = this.#layout;
    const record = nodes.seek(this.#stream, this.#layout.keyFor(this.#from), BACKWARD, true);
    if (this.#direction === BACKWARD) return this.#enter(record);
    if (record === NULL) return this.#enter(nodes.first(this.#stream));
    return this.node.open(record).toFirstFrom(this.#from) || this.#enter(nodes.next(this.#stream, record));
  }

  #step(): boolean {
    const { node } = this;
    if (this.#direction === FORWARD ? node.toNext() : node.toPrevious()) return true;
    return this.#enter(this.#layout.nodes.next(this.#stream, node.record, this.#direction));
  }

  #enter(first: Pointer): boolean {
    for (let record = first; record !== NULL; record = this.#layout.nodes.next(this.#stream, record, this.#direction)) {
      const node = this.node.open(record);
      if (this.#direction === FORWARD ? node.toFirst() : node.toLast()) return true;
    }
    return false;
  }
}
