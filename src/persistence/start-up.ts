import { type AofLoaderParts, loadAof } from './aof/aof-loader.ts';
import { LockedError } from './disk.ts';
import { fingerprintOf } from './fingerprint.ts';
import type { RdbOptions } from './loading.ts';
import { appendonly } from './settings.ts';
import type { Storage } from './storage.ts';

/** Loads what is on disk and opens the AOF. The server is in the loading state from before it listens. */
export async function startUp(storage: Storage, parts: AofLoaderParts): Promise<void> {
  const { aof, dump, rewriter, saver } = storage;
  const { config, loading, log, timer } = parts;
  const usesAof = config.of(appendonly).value;
  storage.pinDirectory();
  if (saver.hasSavePoints) await dump.claim();
  const hasAof = usesAof && (await findAof(storage, parts));
  const startMs = timer.nowMs();
  const report = (source: string): void =>
    log('notice', `DB loaded from ${source}: ${((timer.nowMs() - startMs) / 1000).toFixed(3)} seconds`);
  if (hasAof) {
    await loadAof(parts, aof.files);
    loading.source = 'aof';
    report('append only file');
  } else if (dump.exists) {
    await loadDump(storage, parts, {}).catch((cause) => {
      throw new Error(`Fatal error loading the DB: ${cause.message}`, { cause });
    });
    loading.source = 'dump';
    report('disk');
  }
  if (usesAof) {
    if (!hasAof) await rewriter.writeFirstBase();
    openAof(storage);
  }
  saver.forgetChanges();
  loading.end();
}

export async function loadDump(
  { disk, dump }: Storage,
  { loading }: AofLoaderParts,
  options: RdbOptions,
): Promise<void> {
  const { path } = dump;
  let file: ReturnType<typeof disk.open>;
  try {
    loading.totalBytes = disk.sizeOf(path) ?? 0;
    file = disk.open(path, 'read');
  } catch (error) {
    throw new Error(`${path} can't be opened: ${(error as Error).message}`);
  }
  try {
    const fingerprint = await fingerprintOf(file, loading.totalBytes);
    await loading.readRdb(file, path, options);
    dump.markAsOwn(path, fingerprint);
  } finally {
    await file.close();
  }
}

/** Returns whether there is an AOF to load. Throws where loading it, or starting without it, could lose data. */
async function findAof({ aof, dump, rewriter }: Storage, { config, log }: AofLoaderParts): Promise<boolean> {
  await rewriter.claimFiles().catch((cause) => {
    if (cause instanceof LockedError) throw cause;
    throw new Error(`Can't use the AOF in ${aof.files.directory}: ${cause.message}`, { cause });
  });
  const { files } = aof;
  files.readManifest();
  if (files.paths.length === 0) {
    const [orphan] = files.orphans();
    if (orphan === undefined) return false;
    throw new Error(
      `The AOF manifest ${files.manifestPath} is missing, but ${orphan} is there. Restore the manifest, or move the AOF's files away.`,
    );
  }
  if (!dump.exists || (await dump.recognizeBy(files))) return true;
  const place = files.isLegacy ? files.legacyPath : files.directory;
  if (config.of(appendonly).isSet) {
    log(
      'warning',
      `Loading the AOF and not ${dump.path}, which was not written beside it. To load that dump, stop now and move ${place} away.`,
    );
    return true;
  }
  throw new Error(
    `Can't tell which data to load: ${dump.path} was not written beside the AOF ${place}, and either may be the newer. ` +
      `To load the dump, move ${place} away. To load the AOF, move the dump away or start with --appendonly yes.`,
  );
}

function openAof({ aof, disk, rewriter }: Storage): void {
  const { files } = aof;
  if (files.isLegacy) files.adoptLegacy();
  const last = files.manifest.increments.at(-1);
  // A killed server's last writes may still be in the kernel's cache, and from now on count as synced.
  const file = last ? disk.open(files.pathOf(last.name), 'append') : files.addIncrement('server start');
  file.syncNow();
  aof.appendTo(file);
  aof.markComplete();
  rewriter.removeHistory();
  for (const path of [files.temporaryBasePath, files.receivedBasePath, files.temporaryIncrementPath]) disk.remove(path);
}
