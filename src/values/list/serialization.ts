import { RdbType } from '../../codec/codes.ts';
import type { RdbInput } from '../../codec/input.ts';
import type { KeyCommands } from '../../codec/key-commands.ts';
import type { RdbOutput } from '../../codec/output.ts';
import { ziplistElements } from '../../codec/packed.ts';
import { demand } from '../../codec/rdb-error.ts';
import { counted } from '../../codec/steps.ts';
import type { Slice } from '../../protocol/slice.ts';
import type { Walk } from '../../structures/arena/evacuation.ts';
import * as allocationBytes from '../../structures/packs/allocation-bytes.ts';
import { storedBytes } from '../../structures/packs/compressed-listpack.ts';
import { nodeCount, TAIL } from '../../structures/quicklist/nodes.ts';
import { cellOf } from '../cell.ts';
import type { RdbForm, Writer } from '../value-type.ts';
import type { ListValue } from './list-value.ts';

/** What a quicklist's node is. */
const Container = { plain: 1, listpack: 2 } as const;

export const rdb: RdbForm<ListValue> = {
  typeOf: () => RdbType.quicklist,
  save(list, out, freezer) {
    const { arena, pointer } = cellOf(list);
    out.length(list.isPacked ? 1 : nodeCount(arena, pointer));
    if (list.isPacked) return void saveNode(out, storedBytes(arena, pointer));
    return eachOf(freezer.listNodes(pointer), (listpack) => saveNode(out, listpack));
  },
  loaders: {
    [RdbType.list]: (list, input) => counted(input, () => list.push(TAIL, input.string())),
    [RdbType.listZiplist]: (list, input) => [() => loadZiplist(list, input)],
    [RdbType.quicklistOfZiplists]: (list, input) => counted(input, () => loadZiplist(list, input)),
    [RdbType.quicklist]: (list, input) => counted(input, () => loadNode(list, input)),
  },
};

export const rewrite: Writer<ListValue, KeyCommands> = (list, out, freezer) => {
  if (list.isPacked) return void list.forEach((element) => void out.batch('RPUSH', element));
  return eachOf(freezer.listNodes(cellOf(list).pointer), (listpack) => {
    for (const pack = out.pack.reopen(listpack); !pack.isAtEnd; ) out.batch('RPUSH', pack.next());
  });
};

function* eachOf(listpacks: Iterable<Slice>, write: (listpack: Slice) => void): Walk {
  for (const listpack of listpacks) yield write(listpack);
}

function saveNode(out: RdbOutput, listpack: Slice): void {
  out.length(Container.listpack);
  out.string(listpack);
}

function loadZiplist(list: ListValue, input: RdbInput): void {
  for (const element of ziplistElements(input.string())) list.push(TAIL, element);
}

function loadNode(list: ListValue, input: RdbInput): void {
  const container = input.length();
  if (container === Container.plain) return list.push(TAIL, input.string());
  demand(container === Container.listpack, 'unknown kind of quicklist node');
  const bytes = input.string();
  const pack = input.pack.open(bytes);
  if (pack.count > 0 && pack.isCanonical) list.appendNode(allocationBytes.create(cellOf(list).arena, bytes));
  else while (!pack.isAtEnd) list.push(TAIL, pack.next());
}
