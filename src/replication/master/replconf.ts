import { type CommandSpec, command } from '../../engine/dispatch/command.ts';
import type { Timer } from '../../engine/host.ts';
import type { Args } from '../../protocol/args.ts';
import { CommandError, SYNTAX_ERROR } from '../../protocol/command-error.ts';
import { parseInt64 } from '../../protocol/integer.ts';
import { splitWords } from '../../protocol/words.ts';
import { type Introduction, Replica } from './replica.ts';
import type { Replicas } from './replicas.ts';

const MAX_HOST_BYTES = 255;
const FIRST_VALKEY_WITH_OWN_FORMAT = 9;

function parseFilter(text: string): Introduction['contents'] {
  const words = splitWords(text);
  if (!words) throw new CommandError('ERR Missing rdb-filter-only values');
  const unknown = words.find((word) => word.toLowerCase() !== 'functions');
  if (unknown !== undefined) throw new CommandError(`ERR Unsupported rdb-filter-only option: ${unknown}`);
  return words.length > 0 ? 'functions' : 'nothing';
}

function introduce(introduction: Introduction, args: Args, index: number): void {
  const value = index + 1;
  switch (args.keyword(index)) {
    case 'listening-port':
      introduction.listeningPort = args.integer(value);
      break;
    case 'ip-address':
      if (args.lengthAt(value) > MAX_HOST_BYTES) {
        throw new CommandError(
          `ERR REPLCONF ip-address provided by replica instance is too long: ${args.lengthAt(value)} bytes`,
        );
      }
      introduction.announcedIp = args.text(value);
      break;
    case 'capa':
      introduction.takesEofForm ||= args.is(value, 'eof');
      introduction.knowsPsync2 ||= args.is(value, 'psync2');
      // respite says this after a version that it gives only for Valkey's sake.
      if (args.is(value, 'redis-rdb')) introduction.snapshotKind = 'rdb';
      break;
    case 'version':
      if (Number.parseInt(args.text(value), 10) >= FIRST_VALKEY_WITH_OWN_FORMAT)
        introduction.snapshotKind = 'valkey-rdb';
      break;
    case 'rdb-only':
      introduction.isRdbOnly = args.integerIn(value, 0, 1) === 1;
      break;
    case 'rdb-filter-only':
      introduction.contents = parseFilter(args.text(value));
      break;
    default:
      throw new CommandError(`ERR Unrecognized REPLCONF option: ${args.text(index)}`);
  }
}

function noteAck(replica: Replica, args: Args, index: number, nowMs: number): void {
  const offset = parseInt64(args.at(index + 1));
  const fsyncedOffset = args.is(index + 2, 'fack') ? parseInt64(args.at(index + 3)) : -1;
  if (offset === undefined || fsyncedOffset === undefined) return;
  replica.lastAckMs = nowMs;
  // One that has not been sent a whole snapshot holds nothing of this history, whatever it says.
  if (replica.state !== 'online') return;
  replica.ackedOffset = Math.max(replica.ackedOffset, Number(offset));
  replica.fsyncedOffset = Math.max(replica.fsyncedOffset, Number(fsyncedOffset));
  replica.startStream();
}

export function replconfCommand(replicas: Replicas, timer: Timer, acknowledge: () => void): CommandSpec {
  return command({
    name: 'replconf',
    summary: 'Exchange options and offsets between a replica and its master.',
    since: '3.0.0',
    arity: -1,
    flags: ['admin', 'noscript', 'loading', 'stale', 'allow_busy'],
    run({ args, client, reply }) {
      if (args.count % 2 === 0) throw SYNTAX_ERROR;
      for (let i = 1; i < args.count; i += 2) {
        // These two travel on a link that carries no replies.
        if (args.is(i, 'getack')) return acknowledge();
        if (args.is(i, 'ack')) {
          const peer = client.connection?.peer;
          if (peer instanceof Replica) noteAck(peer, args, i, timer.nowMs());
          return replicas.changed.emit();
        }
        introduce(replicas.introductionOf(client), args, i);
      }
      reply.ok();
    },
  });
}
