import { readdirSync, readFileSync, statSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { parseManifest, partsOf } from '../../persistence/aof/manifest.ts';
import { pathPart } from '../../persistence/disk.ts';

const MANIFEST_SUFFIX = '.manifest';

/**
 * Whether a manifest beside a file lists it, or a rewrite of that AOF could give a file its name. The server is not
 * asked for its directory: its user may lack CONFIG, and its paths may be those of a container or another machine.
 */
export function isAofFile(path: string): boolean {
  const [folder, name] = [dirname(path), basename(path)];
  return manifestsIn(folder).some((manifest) => {
    const listed = namesListedIn(join(folder, manifest));
    const prefix = `${basename(manifest, MANIFEST_SUFFIX)}.`;
    const isNamedAlike = name.startsWith(prefix) || name.startsWith(`temp-${prefix}`);
    return listed.length > 0 && (isNamedAlike || listed.includes(name));
  });
}

function manifestsIn(folder: string): string[] {
  try {
    return readdirSync(folder).filter((name) => name.endsWith(MANIFEST_SUFFIX));
  } catch {
    // A folder may take files without letting them be listed.
    return [];
  }
}

function namesListedIn(manifest: string): string[] {
  try {
    if (!statSync(manifest).isFile()) return [];
    return partsOf(parseManifest(readFileSync(manifest, 'latin1'))).map(({ name }) => pathPart(name));
  } catch {
    // Other programs use the suffix too.
    return [];
  }
}
