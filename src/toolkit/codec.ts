import { fromBase64, toBase64 } from '#runtime/toolkit';
import { UnstorableValueError, unreadableValue } from './errors.ts';
import { callback, check, type Rule, text } from './options.ts';

/** Turns values into text and back. Give one to store instances of your own classes. */
export interface Codec<Value> {
  encode(value: Value): string;
  decode(text: string): Value;
}

export const codecRule: Rule = {
  expected: 'an object with encode and decode functions',
  accepts: (value) => callback.accepts(Object(value).encode) && callback.accepts(Object(value).decode),
};

// Stored text starts with its format. Most values are plain JSON, and cost one JSON.parse to read.
// In tagged JSON, whatever JSON lacks is an object of the form { "$": [tag, content] }.
const PLAIN = 'j';
const TAGGED = 't';
const CUSTOM = 'c';
const DEEPEST_NESTING = 500;

/** The codec for stored text: the user's own, or JSON that is extended to be faithful. */
export function storageCodec<Value>(custom?: Codec<Value>): Codec<Value> {
  return {
    encode(value) {
      if (!custom) return new Encoding().of(value);
      const encoded = custom.encode(value);
      check('The result of codec.encode', encoded, text);
      return CUSTOM + encoded;
    },
    decode(stored) {
      if (stored[0] === PLAIN) return JSON.parse(stored.slice(1));
      if (stored[0] === TAGGED) return revive(JSON.parse(stored.slice(1))) as Value;
      if (stored[0] === CUSTOM && custom) return custom.decode(stored.slice(1));
      throw unreadableValue('The stored value was written with another codec');
    },
  };
}

class Encoding {
  #format = PLAIN;
  readonly #path: (string | number)[] = [];
  readonly #ancestors = new Set<object>();

  of(value: unknown): string {
    const json = JSON.stringify(this.#convert(value));
    return this.#format + json;
  }

  #convert(value: unknown): unknown {
    switch (typeof value) {
      case 'string':
      case 'boolean':
        return value;
      case 'number':
        if (Object.is(value, -0)) return this.#tag('number', '-0');
        return Number.isFinite(value) ? value : this.#tag('number', String(value));
      case 'bigint':
        return this.#tag('bigint', String(value));
      case 'undefined':
        return this.#tag('undefined', 0);
      case 'object':
        return value && this.#enter(value);
      default:
        return this.#refuse(`a ${typeof value}`);
    }
  }

  #enter(value: object): unknown {
    if (this.#ancestors.has(value)) this.#refuse('a circular reference');
    if (this.#ancestors.size === DEEPEST_NESTING) this.#refuse(`nested more than ${DEEPEST_NESTING} deep`);
    if (Object.getOwnPropertySymbols(value).some((key) => Object.prototype.propertyIsEnumerable.call(value, key)))
      this.#refuse('an object with a symbol for a key');
    this.#ancestors.add(value);
    const converted = this.#convertObject(value);
    this.#ancestors.delete(value);
    return converted;
  }

  #convertObject(value: object): unknown {
    // By name, since a test runner's sandbox has its own Object and Array.
    const prototype = Object.getPrototypeOf(value);
    const kind = prototype && (Object.hasOwn(prototype, 'constructor') ? prototype.constructor.name : 'another object');
    if (kind === 'Object' || prototype === null) {
      const entries = Object.entries(value).map(([key, item]) => [key, this.#child(key, item)]);
      if (prototype === null) return this.#tag('dictionary', entries);
      return Object.hasOwn(value, '$') ? this.#tag('object', entries) : Object.fromEntries(entries);
    }
    if (kind === 'Buffer' || kind === 'Uint8Array') return this.#tag(kind, toBase64(value as Uint8Array));
    if (!['Array', 'Date', 'Map', 'Set'].includes(kind)) this.#refuse(`an instance of ${kind || 'a class'}`);
    const keys = Object.keys(value);
    const length = Array.isArray(value) ? value.length : 0;
    if (keys.length !== length || (length > 0 && keys.at(-1) !== String(length - 1)))
      this.#refuse(kind === 'Array' ? 'an array with holes or extra properties' : `a ${kind} with extra properties`);
    if (kind === 'Date') return this.#tag(kind, String((value as Date).getTime()));
    const items = Array.from(value as Iterable<unknown>, (item, index) => this.#child(index, item));
    return kind === 'Array' ? items : this.#tag(kind, items);
  }

  #child(key: string | number, value: unknown): unknown {
    this.#path.push(key);
    const converted = this.#convert(value);
    this.#path.pop();
    return converted;
  }

  #tag(tag: string, content: unknown): unknown {
    this.#format = TAGGED;
    return { $: [tag, content] };
  }

  #refuse(what: string): never {
    const place = ['value', ...this.#path.slice(0, 20)].join('.');
    throw new UnstorableValueError(
      `${place} is ${what}, which cannot be stored faithfully: convert it or give a codec`,
    );
  }
}

function revive(json: unknown): unknown {
  if (typeof json !== 'object' || json === null) return json;
  const fields = json as Record<string, unknown>;
  if (Object.hasOwn(fields, '$')) return reviveTagged(...(fields.$ as [string, unknown]));
  if (Array.isArray(json)) return json.map(revive);
  for (const key of Object.keys(fields)) fields[key] = revive(fields[key]);
  return fields;
}

function reviveTagged(tag: string, content: unknown): unknown {
  switch (tag) {
    case 'undefined':
      return undefined;
    case 'number':
      return Number(content);
    case 'bigint':
      return BigInt(content as string);
    case 'Date':
      return new Date(Number(content));
    case 'Buffer':
      return fromBase64(content as string);
    case 'Uint8Array':
      return new Uint8Array(fromBase64(content as string));
    case 'Set':
      return new Set(revive(content) as unknown[]);
    case 'Map':
      return new Map(revive(content) as [unknown, unknown][]);
    case 'object':
      return Object.fromEntries(revive(content) as [string, unknown][]);
    case 'dictionary':
      return Object.setPrototypeOf(reviveTagged('object', content), null);
    default:
      throw unreadableValue(`The stored value has the unknown tag ${tag}`);
  }
}
