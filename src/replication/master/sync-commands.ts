import type { Connection } from '../../engine/clients/connection.ts';
import type { Call } from '../../engine/dispatch/call.ts';
import { type CommandSpec, command } from '../../engine/dispatch/command.ts';
import type { Log } from '../../engine/host.ts';
import { CommandError, NOT_AN_INTEGER } from '../../protocol/command-error.ts';
import { parseInt64 } from '../../protocol/integer.ts';
import type { Backlog } from '../backlog.ts';
import type { SyncCounters } from '../counters.ts';
import type { History } from '../history.ts';
import type { Role } from '../role.ts';
import type { Failover } from './failover.ts';
import type { FullSyncs } from './full-syncs.ts';
import type { Replica } from './replica.ts';
import type { Replicas } from './replicas.ts';

export interface SyncParts {
  readonly role: Role;
  readonly history: History;
  readonly replicas: Replicas;
  readonly fullSyncs: FullSyncs;
  readonly failover: Failover;
  readonly counters: SyncCounters;
  readonly log: Log;
}

const FLAGS = ['admin', 'noscript', 'no_async_loading', 'no_multi'] as const;

/** The connection that is to become a replica's, or nothing if it is one already. */
function admit({ client }: Call, { role, failover, replicas }: SyncParts): Connection | undefined {
  const { connection } = client;
  if (!connection || client.kind !== 'normal' || client.isMonitor) return undefined;
  if (failover.state !== 'no-failover') throw new CommandError("NOMASTERLINK Can't SYNC while failing over");
  if (role.divergence)
    throw new CommandError(`NOMASTERLINK Can't SYNC while I lack a write of my master: ${role.divergence}`);
  if (role.isStale) throw new CommandError("NOMASTERLINK Can't SYNC while not connected with my master");
  if (connection.unsentBytes > 0) throw new CommandError('ERR SYNC and PSYNC are invalid with pending output');
  const { contents, takesEofForm } = replicas.introductionOf(client);
  if (contents !== 'all' && !takesEofForm) throw new CommandError('ERR Filtered replica requires EOF capability');
  return connection;
}

function attach(connection: Connection, sendsAcks: boolean, { replicas, log }: SyncParts): Replica {
  const replica = replicas.add(connection, sendsAcks);
  log('notice', `Replica ${replica.name} asks for synchronization`);
  return replica;
}

function syncFully(replica: Replica, { history, fullSyncs, counters, log }: SyncParts): void {
  counters.fullSyncs++;
  if (!history.backlog) {
    // Writes have gone uncounted until now, so the old ID and offset name no particular data.
    history.restartAt({ ...history.position, id: history.newId() });
    log(
      'notice',
      `Replication backlog created, my new replication IDs are '${history.id}' and '${history.previousId}'`,
    );
  }
  fullSyncs.add(replica);
}

function resume(replica: Replica, offset: number, { history, replicas, counters, log }: SyncParts): void {
  counters.partialSyncs++;
  replica.writeText(replica.introduction.knowsPsync2 ? `+CONTINUE ${history.id}\r\n` : '+CONTINUE\r\n');
  replica.follow(history.backlog as Backlog, offset);
  replica.state = 'online';
  replica.startStream();
  replicas.changed.emit();
  log(
    'notice',
    `Partial resynchronization request from ${replica.name} accepted. Sending ${history.offset - offset} bytes of backlog starting from offset ${offset + 1}.`,
  );
}

/** The old master asks this replica to take over, and then to serve it. */
function takeOver(id: string, { role, history, log }: SyncParts): void {
  log('notice', `Failover request received for replid ${id}.`);
  if (!role.master) throw new CommandError("ERR PSYNC FAILOVER can't be sent to a master.");
  if (id.toLowerCase() !== history.id.toLowerCase())
    throw new CommandError('ERR PSYNC FAILOVER replid must match my replid.');
  if (role.divergence) throw new CommandError(`ERR PSYNC FAILOVER refused, since I lack a write: ${role.divergence}`);
  role.promote();
  log('notice', 'MASTER MODE enabled (failover request)');
}

function psync(call: Call, parts: SyncParts): void {
  const { args, client } = call;
  const { history, counters, log } = parts;
  const id = args.text(1);
  if (client.kind === 'normal' && args.is(3, 'failover')) takeOver(id, parts);
  const connection = admit(call, parts);
  if (!connection) return;
  const nextByte = Number(parseInt64(args.at(2)));
  if (Number.isNaN(nextByte)) {
    log('warning', `Replica ${connection.transport.remoteAddress} asks for synchronization but with a wrong offset`);
    throw NOT_AN_INTEGER;
  }
  const replica = attach(connection, true, parts);
  const refusal = history.refusalToResume(id, nextByte);
  if (refusal === undefined) return resume(replica, nextByte - 1, parts);
  if (id.startsWith('?')) {
    log('notice', `Full resync requested by replica ${replica.name}`);
  } else {
    counters.refusedPartialSyncs++;
    log('notice', `Partial resynchronization not accepted: ${refusal}`);
  }
  syncFully(replica, parts);
}

export function syncCommands(parts: SyncParts): CommandSpec[] {
  return [
    command({
      name: 'sync',
      summary: 'Receive a snapshot, and then every write.',
      since: '1.0.0',
      arity: 1,
      flags: FLAGS,
      run(call) {
        const connection = admit(call, parts);
        if (connection) syncFully(attach(connection, false, parts), parts);
      },
    }),
    command({
      name: 'psync',
      summary: 'Receive every write from an offset on, or a snapshot first if that is too long ago.',
      syntax: 'replicationid offset',
      since: '2.8.0',
      arity: -3,
      flags: FLAGS,
      run: (call) => psync(call, parts),
    }),
  ];
}
