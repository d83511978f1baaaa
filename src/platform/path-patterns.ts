import { existsSync, readdirSync, statSync } from 'node:fs';
import { join, parse, resolve, sep } from 'node:path';
import { matchesGlob } from '../protocol/glob.ts';
import { Slice } from '../protocol/slice.ts';

const WILDCARD = /[*?[]/;

/** The paths that a shell pattern matches, sorted. One without wildcards stands for itself, even if it is missing. */
export function expandPaths(directory: string, pattern: string): string[] {
  if (!WILDCARD.test(pattern)) return [resolve(directory, pattern)];
  const { root } = parse(pattern);
  let paths = [root || directory];
  for (const part of pattern.slice(root.length).replaceAll(sep, '/').split('/'))
    paths = paths.flatMap((parent) => namesMatching(parent, part).map((name) => join(parent, name)));
  return paths;
}

function namesMatching(parent: string, part: string): string[] {
  if (!statSync(parent, { throwIfNoEntry: false })?.isDirectory()) return [];
  if (!WILDCARD.test(part)) return existsSync(join(parent, part)) ? [part] : [];
  const glob = Slice.of(Buffer.from(part.replaceAll('[!', '[^')));
  return readdirSync(parent)
    .filter((name) => (part.startsWith('.') || !name.startsWith('.')) && matchesGlob(glob, Slice.of(Buffer.from(name))))
    .sort();
}
