import type { Call } from '../../../engine/dispatch/call.ts';
import type { Command } from '../../../engine/dispatch/command.ts';
import type { Engine } from '../../../engine/engine.ts';
import { CommandError } from '../../../protocol/command-error.ts';
import { Slice } from '../../../protocol/slice.ts';
import { slotOf } from '../../../protocol/slots.ts';
import { shown } from '../arg-reader.ts';
import type { Catalog } from '../catalog.ts';
import type { SearchIndex } from '../index/search-index.ts';
import type { Access } from '../query/query.ts';

/** What the commands of the query engine are made with. */
export interface SearchParts extends Pick<Engine, 'config' | 'executor' | 'identity' | 'timer'> {
  readonly catalog: Catalog;
}

const SPREAD_OVER_SHARDS = new CommandError(
  "ERR this node may not hold all of the index's keys. In a cluster, give each PREFIX a {hash tag} and ask the node that serves it",
);

/** The index that a query's first argument names. */
export function queriedIndex({ catalog }: SearchParts, { args }: Call): SearchIndex {
  const index = catalog.find(args.text(1));
  if (!index) throw new CommandError(`No such index ${shown(args.text(1))}`);
  return index;
}

/** A script acts for the client that started it. */
export function userOf({ executor }: SearchParts, { client }: Call): Call['client']['user'] {
  const caller = (client.kind === 'script' && executor.caller) || client;
  return caller.mustBeObeyed ? undefined : caller.user;
}

/** Which keys the caller may read or delete, unless that is all. */
export function keyFilter(
  parts: SearchParts,
  call: Call,
  use: 'access' | 'delete',
): ((key: Slice) => boolean) | undefined {
  return userOf(parts, call)?.keyFilterFor(call.client.command as Command, call.args, use);
}

/** Makes an index ready to be read. Returns undefined if the client has to wait, and its command will be run again. */
export function access(
  parts: SearchParts,
  call: Call,
  index: SearchIndex,
  use: 'access' | 'delete' = 'access',
): Access | undefined {
  const { catalog, identity, timer } = parts;
  const isWhole = (prefix: string): boolean =>
    identity.holdsAllOf(hasHashTag(prefix) ? slotOf(Slice.of(prefix)) : undefined);
  const mustBeWhole = identity.mode === 'cluster' && !call.client.mustBeObeyed;
  if (mustBeWhole && !index.schema.definition.prefixes.every(isWhole)) throw SPREAD_OVER_SHARDS;
  if (!catalog.upkeep.prepare(index, call)) return undefined;
  const { nowMs } = call.time;
  const allows = keyFilter(parts, call, use);
  index.useCount++;
  index.lastUsedMs = nowMs;
  const permits = allows && ((document: number) => allows(index.contents.documents.keyOf(document)));
  return { index, permits, nowMs, heap: call.heap, timer };
}

function hasHashTag(prefix: string): boolean {
  const open = prefix.indexOf('{');
  return open >= 0 && prefix.indexOf('}', open) > open + 1;
}
