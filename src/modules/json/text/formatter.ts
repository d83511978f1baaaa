import type { Slice } from '../../../protocol/slice.ts';
import type { JsonNode } from '../storage/node.ts';
import type { Printer } from './printer.ts';

/** JSON.GET's INDENT, NEWLINE and SPACE. */
export interface Layout {
  indent: string;
  newline: string;
  space: string;
}

/** Prints values, and the arrays and objects that a reply wraps them in, with a layout or without. */
export class Formatter {
  readonly #printer: Printer;
  readonly #layout: Layout | undefined;
  #depth = 0;
  #isEmpty = true;

  constructor(printer: Printer, layout?: Layout) {
    this.#printer = printer;
    this.#layout = layout;
  }

  value(node: JsonNode): void {
    if (!this.#layout || !node.isContainer) return this.#printer.value(node);
    this.open(node.isObject ? '{' : '[');
    for (const entry = node.entries(); entry.next(); ) {
      this.entry(node.isObject ? entry.name() : undefined);
      this.value(entry);
    }
    this.close(node.isObject ? '}' : ']');
  }

  open(bracket: '[' | '{'): void {
    this.#printer.raw(bracket);
    this.#depth++;
    this.#isEmpty = true;
  }

  /** Call before each value in a container. */
  entry(name?: Slice): void {
    if (!this.#isEmpty) this.#printer.raw(',');
    this.#isEmpty = false;
    this.#breakLine();
    if (!name) return;
    this.#printer.quoted(name);
    this.#printer.raw(':');
    this.#printer.raw(this.#layout?.space ?? '');
  }

  close(bracket: ']' | '}'): void {
    this.#depth--;
    if (!this.#isEmpty) this.#breakLine();
    this.#isEmpty = false;
    this.#printer.raw(bracket);
  }

  #breakLine(): void {
    if (!this.#layout) return;
    this.#printer.raw(this.#layout.newline);
    for (let level = 0; level < this.#depth; level++) this.#printer.raw(this.#layout.indent);
  }
}
