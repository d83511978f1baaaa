export interface TreeRow {
  /** A key's name, or a folder's prefix. */
  readonly path: string;
  /** Where the part of the path that its parent does not show begins. */
  readonly labelAt: number;
  readonly depth: number;
  /** Only a folder has these. */
  readonly folder?: { readonly keyCount: number; readonly isOpen: boolean };
}

const SEPARATOR = ':';

/** The rows that can be seen, with folders before keys. A folder holds two keys at least, and never just one folder. */
export function rowsOf(keys: readonly string[], isOpen: (prefix: string) => boolean): TreeRow[] {
  const rows: TreeRow[] = [];
  const collator = new Intl.Collator('en', { numeric: true });
  const addLevel = (members: readonly string[], labelAt: number, depth: number): void => {
    const groups = new Map<string, string[]>();
    const leaves: string[] = [];
    for (const key of members) {
      const prefix = key.slice(0, key.indexOf(SEPARATOR, labelAt) + 1);
      if (prefix === '') leaves.push(key);
      else if (groups.has(prefix)) groups.get(prefix)?.push(key);
      else groups.set(prefix, [key]);
    }
    const folders: string[] = [];
    for (const [prefix, group] of groups) {
      if (group.length > 1) folders.push(prefix);
      else leaves.push(group[0]);
    }
    for (const prefix of folders.sort(collator.compare)) {
      const group = groups.get(prefix) as string[];
      const path = sharedPrefix(group);
      const folder = { keyCount: group.length, isOpen: isOpen(path) };
      rows.push({ path, labelAt, depth, folder });
      if (folder.isOpen) addLevel(group, path.length, depth + 1);
    }
    for (const path of leaves.sort(collator.compare)) rows.push({ path, labelAt, depth });
  };
  addLevel(keys, 0, 0);
  return rows;
}

/** Every folder that a key could be in. */
export function prefixesOf(key: string): string[] {
  return Array.from(key.matchAll(new RegExp(SEPARATOR, 'g')), ({ index }) => key.slice(0, index + 1));
}

/** The longest that ends in a separator. */
function sharedPrefix([first, ...others]: readonly string[]): string {
  let length = first.length;
  for (const key of others) {
    let at = 0;
    while (at < length && key[at] === first[at]) at++;
    length = at;
  }
  return first.slice(0, first.lastIndexOf(SEPARATOR, length - 1) + 1);
}
