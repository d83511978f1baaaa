import { MAX_PATTERN_BYTES, type Regex } from '../../protocol/regex/regex.ts';
import type { ValueStore } from '../../values/value-store.ts';
import { oneForEach } from '../one-for-each.ts';
import { CompiledCache } from './path/compiled-cache.ts';
import type { JsonPath } from './path/path.ts';
import { compileRegex } from './path/selection.ts';
import { compilePath } from './path/syntax.ts';
import { BigContainers } from './storage/big-containers.ts';
import { Builder } from './storage/builder.ts';
import { Editor } from './storage/editor.ts';
import { Journal } from './storage/journal.ts';
import { Parser } from './text/parser.ts';
import { Printer } from './text/printer.ts';

const CACHED_PATHS = 128;
const MAX_CACHED_PATH_BYTES = 160;
const CACHED_REGEXES = 8;

/** The buffers and caches that all documents of one server share. */
export class Workspace {
  readonly journal: Journal;
  readonly builder: Builder;
  readonly editor: Editor;
  readonly parser: Parser;
  readonly printer: Printer;
  readonly paths: CompiledCache<JsonPath>;
  readonly regexes: CompiledCache<Regex | undefined>;

  constructor(store: ValueStore) {
    this.journal = new Journal(store.arena);
    const containers = new BigContainers(store, this.journal);
    this.builder = new Builder(this.journal, containers);
    this.editor = new Editor(this.journal, this.builder, containers);
    this.parser = new Parser(this.builder);
    this.printer = new Printer(store.arena);
    this.paths = new CompiledCache(store.hasher, CACHED_PATHS, MAX_CACHED_PATH_BYTES, compilePath);
    this.regexes = new CompiledCache(store.hasher, CACHED_REGEXES, MAX_PATTERN_BYTES, compileRegex);
  }
}

/** Made when a server first meets a document. */
export const workspaceOf = oneForEach((store: ValueStore) => new Workspace(store));
