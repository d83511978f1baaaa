import type { Call } from '../../engine/dispatch/call.ts';
import { type CommandSpec, command, type Hold } from '../../engine/dispatch/command.ts';
import { CommandError } from '../../protocol/command-error.ts';
import type { CommandPart } from '../../protocol/encode-command.ts';
import type { RespValue } from '../../protocol/reply-parser.ts';
import type { Slice } from '../../protocol/slice.ts';
import type { ReadOnly } from '../../values/read-only.ts';
import type { Value } from '../../values/value.ts';
import {
  findMigratedKeys,
  isCredential,
  MIGRATE_KEY_SPECS,
  type MigrateRequest,
  parseMigrateRequest,
} from './migrate-request.ts';
import { CANNOT_CONNECT, type TargetLink, type Waiting } from './target-link.ts';
import type { TargetLinks } from './target-links.ts';

export interface MigrateServices {
  readonly links: TargetLinks;
  dump(value: ReadOnly<Value>): Slice;
  isTls(): boolean;
  isCluster(): boolean;
}

/** How far a transfer got: the target's replies for the first so many keys, and what stopped it. */
interface Outcome {
  readonly receipts: readonly RespValue[];
  readonly failure?: CommandError;
  /** The connection broke before any key was answered, as one does that the target closed while it was idle. */
  readonly deservesRetry?: boolean;
}

function isAccepted({ type }: RespValue): boolean {
  return type === 'status';
}

function refusalIn(replies: readonly RespValue[]): CommandError | undefined {
  const refusal = replies.find((reply) => !isAccepted(reply));
  if (!refusal) return undefined;
  const text = refusal.type === 'error' ? refusal.value : `unexpected ${refusal.type} reply`;
  return new CommandError(`ERR Target instance replied with error: ${text}`);
}

/** No key is sent before these succeed, or it would land in the wrong database or under the wrong user. */
function* prepare(link: TargetLink, { credentials, dbIndex }: MigrateRequest): Waiting {
  const needsSelect = link.dbIndex !== dbIndex;
  link.dbIndex = undefined;
  if (credentials.length > 0) yield* link.send(['AUTH', ...credentials]);
  if (needsSelect) yield* link.send(['SELECT', dbIndex]);
  yield* link.awaitReplies();
  const refusal = refusalIn(link.takeReplies());
  if (refusal) throw refusal;
  link.dbIndex = dbIndex;
}

function restoreOf({ db, time }: Call, key: Slice, replaces: boolean, services: MigrateServices): CommandPart[] {
  // Data time stands still during a hold, so a key that was found is still there.
  const value = db.stored(key) as Value;
  const expiresAtMs = db.expiryOf(value);
  const remainingMs = expiresAtMs === undefined ? undefined : BigInt(expiresAtMs) - BigInt(time.nowMs);
  const ttlMs = remainingMs !== undefined && remainingMs < 1 ? 1 : (remainingMs ?? 0);
  const name = services.isCluster() ? 'RESTORE-ASKING' : 'RESTORE';
  return [name, key.toBuffer(), ttlMs, services.dump(value).toBuffer(), ...(replaces ? ['REPLACE'] : [])];
}

function* transfer(call: Call, request: MigrateRequest, services: MigrateServices): Waiting<Outcome> {
  const { host, port, keyIndexes, replaces } = request;
  if (host === '' || !(port > 0 && port <= 65_535)) throw CANNOT_CONNECT;
  const link = services.links.to({ host, port, isTls: services.isTls() });
  link.timeoutMs = request.timeoutMs;
  let isPrepared = false;
  try {
    yield* prepare(link, request);
    isPrepared = true;
    for (const index of keyIndexes) yield* link.send(restoreOf(call, call.args.at(index), replaces, services));
    yield* link.awaitReplies();
    return { receipts: link.takeReplies() };
  } catch (failure) {
    if (!(failure instanceof CommandError)) throw failure;
    const receipts = isPrepared ? link.takeReplies() : [];
    const isBroken = link.isClosed && !link.hasTimedOut && failure !== CANNOT_CONNECT;
    return { receipts, failure, deservesRetry: isBroken && receipts.length === 0 };
  }
}

function deleteMoved({ args, db, effects }: Call, keyIndexes: readonly number[]): void {
  const deleted = keyIndexes.filter((index) => db.delete(args.at(index)));
  if (deleted.length === 0) return;
  effects.none();
  effects.also(db.index, ['DEL']);
  for (const index of deleted) effects.add(args.at(index));
}

/** The hold keeps every other write out, and a key is deleted only once the target has answered for it. */
function* migrate(call: Call, request: MigrateRequest, services: MigrateServices): Hold {
  let outcome = yield* transfer(call, request, services);
  if (outcome.deservesRetry) outcome = yield* transfer(call, request, services);
  const { receipts, failure } = outcome;
  const moved = request.keyIndexes.slice(0, receipts.length).filter((_, at) => isAccepted(receipts[at]));
  if (!request.copies) deleteMoved(call, moved);
  const error = refusalIn(receipts) ?? failure;
  if (error) call.reply.error(error.message);
  else call.reply.ok();
}

export function migrateCommand(services: MigrateServices): CommandSpec {
  return command({
    name: 'migrate',
    summary: 'Move keys to another server, deleting each here once it has arrived there.',
    syntax:
      'host port <key | ""> destination-db timeout [COPY] [REPLACE] [AUTH password | AUTH2 username password] [KEYS key [key ...]]',
    since: '2.6.0',
    arity: -6,
    flags: ['write'],
    categories: ['keyspace', 'dangerous'],
    tips: ['nondeterministic_output'],
    keys: MIGRATE_KEY_SPECS,
    findKeys: findMigratedKeys,
    isSecret: isCredential,
    run(call) {
      const { args, db, reply } = call;
      const request = parseMigrateRequest(args);
      const keyIndexes = request.keyIndexes.filter((index) => db.read(args.at(index)));
      return keyIndexes.length === 0 ? reply.status('NOKEY') : migrate(call, { ...request, keyIndexes }, services);
    },
  });
}
