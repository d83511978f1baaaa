import type { Client } from './client.ts';
import { type Argument, type Draw, fixed } from './draw.ts';
import { type Generator, hasWord, type Words } from './family.ts';
import { group, note, render, rowsOf, type Shape, unordered } from './shape.ts';

type Probe = NonNullable<Generator['probe']>;

export function scanArguments(draw: Draw): Argument[] {
  return [
    fixed(draw.chance(0.95) ? 0 : 'junk'),
    draw.maybe('MATCH', draw.pattern()),
    draw.maybe('COUNT', draw.count()),
  ];
}

/** Follows a cursor to its end. The cursors are each server's own, and an element may come twice. */
export function scanToEnd(cursorAt: number, rowWidth: number): Probe {
  return async (client, words) => {
    const seen = new Map<string, Shape>();
    let reply = await client.send(...words);
    while (reply.type !== 'error') {
      const [cursor, page] = reply.items;
      for (const row of rowsOf(page, hasWord(words, 'NOVALUES') ? 1 : rowWidth)) seen.set(render(row[0]), group(row));
      if (cursor.text === '0') return unordered(group([...seen.values()], reply.type));
      reply = await client.send(...words.with(cursorAt, cursor.text));
    }
    return reply;
  };
}

/** For a random sample: its form, whether it is drawn from the collection, and whether it repeats when it must not. */
export function sampleOf(readAll: (words: Words) => Words, valuesOption = ''): Probe {
  return async (client, words) => {
    const reply = await client.send(...words);
    if (reply.type === 'error' || reply.type === 'null') return reply;
    const withValues = words.length > 3 && hasWord(words, valuesOption);
    const all = rowsOf(flatten(await client.send(...readAll(words))), valuesOption ? 2 : 1);
    const known = new Set(all.map((row) => render(group(withValues ? row : [row[0]]))));
    const drawn = rowsOf(flatten(reply), withValues ? 2 : 1).map((row) => render(group(row)));
    const repeats = Number(words[2]) > 0 && new Set(drawn).size < drawn.length;
    const strangers = drawn.filter((row) => !known.has(row));
    return note(`${reply.items.length} items, repeats: ${repeats}, strangers: ${strangers}`, reply.type);
  };
}

function flatten(shape: Shape): Shape {
  const isAggregate = ['array', 'set', 'map'].includes(shape.type);
  return group(isAggregate ? shape.items.flatMap((item) => flatten(item).items) : [shape]);
}

/** For a command that changes its connection: runs it on a new one, between commands that show its effect. */
export function onNewConnection(before: Words[], after: Words[]): Probe {
  return (client: Client, words) => client.visit(...before, words, ...after);
}
