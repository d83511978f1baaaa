import { RdbError } from '../../codec/rdb-error.ts';
import { decodeUtf8 } from '../../protocol/bytes.ts';
import { CommandError, MEMORY_REFUSED } from '../../protocol/command-error.ts';
import type { Slice } from '../../protocol/slice.ts';
import { OutOfMemoryError } from '../../structures/arena/arena.ts';
import type { Walk } from '../../structures/arena/evacuation.ts';
import type { FrozenBytes } from '../../structures/freezing/freezer.ts';
import { moduleForm } from '../../values/module-form.ts';
import type { Plain, ValueType } from '../../values/value-type.ts';
import { CborReader } from './cbor.ts';
import { Json } from './document.ts';
import type { JsonNode } from './storage/node.ts';

// Both of Redis's encodings are one string. Every RedisJSON since 2.0 reads the text, so that is what respite writes.
const AS_TEXT = 3;
const AS_CBOR = 4;

export const JsonType: ValueType<Json> = {
  id: 14,
  name: 'ReJSON-RL',
  eventClass: 'd',
  open: (cell) => new Json(cell),
  rdb: moduleForm<Json>({
    name: 'ReJSON-RL',
    version: AS_TEXT,
    loadedVersions: [AS_TEXT, AS_CBOR],
    save(json, out, freezer) {
      if (freezer.isStill) return void out.string(json.textOf(json.root));
      return writeAfter(json.freezeText(freezer), (text) => out.frozenString(text));
    },
    *load(json, input) {
      yield () => load(json, input.string(), input.version);
    },
  }),
  rewrite(json, out, freezer) {
    out.command(['JSON.SET', out.key, '$'], 1);
    if (freezer.isStill) return void out.argument(json.textOf(json.root));
    return writeAfter(json.freezeText(freezer), (text) => out.frozenArgument(text));
  },
  toPlain: (json) => plainOf(json.root),
};

function* writeAfter(measuring: Walk<FrozenBytes>, write: (text: FrozenBytes) => Walk): Walk {
  yield* write(yield* measuring);
}

function load(json: Json, bytes: Slice, version: number): void {
  try {
    if (version === AS_TEXT) json.parse(bytes);
    else json.fill((builder) => new CborReader(bytes, builder).read());
  } catch (error) {
    if (error === MEMORY_REFUSED) throw new OutOfMemoryError('cannot allocate a JSON document');
    throw error instanceof CommandError ? new RdbError(`corrupt JSON document: ${error.message}`) : error;
  }
}

/** What `JSON.parse` would give, but for integers beyond 2^53, which are bigints. */
function plainOf(node: JsonNode): Plain {
  if (node.isNumeric) return node.exactNumber();
  if (node.kind === 'string') return decodeUtf8(node.string().toBuffer());
  if (!node.isContainer) return node.kind === 'null' ? null : node.isTrue;
  const entries: [name: string, value: Plain][] = [];
  for (const entry = node.entries(); entry.next(); )
    entries.push([node.isObject ? decodeUtf8(entry.name().toBuffer()) : '', plainOf(entry)]);
  return node.isObject ? Object.fromEntries(entries) : entries.map(([, value]) => value);
}
