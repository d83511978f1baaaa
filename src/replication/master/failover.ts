import type { Call } from '../../engine/dispatch/call.ts';
import { type CommandSpec, command } from '../../engine/dispatch/command.ts';
import type { Engine } from '../../engine/engine.ts';
import type { Args } from '../../protocol/args.ts';
import { CommandError, SYNTAX_ERROR } from '../../protocol/command-error.ts';
import type { History } from '../history.ts';
import type { Role } from '../role.ts';
import type { Address } from '../settings.ts';
import type { Replica } from './replica.ts';
import type { Replicas } from './replicas.ts';

interface Request {
  target?: Address;
  timeoutMs?: number;
  isForced?: boolean;
}

export interface FailoverParts extends Pick<Engine, 'background' | 'log' | 'pauses' | 'timer'> {
  readonly role: Role;
  readonly history: History;
  readonly replicas: Replicas;
}

function parseRequest(args: Args): Request {
  const request: Request = {};
  for (let i = 1; i < args.count; i++) {
    if (args.is(i, 'timeout') && i + 1 < args.count && !request.timeoutMs) {
      request.timeoutMs = args.integer(++i);
      if (request.timeoutMs <= 0) throw new CommandError('ERR FAILOVER timeout must be greater than 0');
    } else if (args.is(i, 'to') && i + 2 < args.count && !request.target) {
      request.target = { host: args.text(++i), port: args.integer(++i) };
    } else if (args.is(i, 'force') && !request.isForced) {
      request.isForced = true;
    } else {
      throw SYNTAX_ERROR;
    }
  }
  return request;
}

function isAt(replica: Replica, { host, port }: Address): boolean {
  return replica.ip.toLowerCase() === host.toLowerCase() && replica.introduction.listeningPort === port;
}

/** Changes places with a replica without losing a write: writes wait until it has them all and has taken over. */
export class Failover {
  state: 'no-failover' | 'waiting-for-sync' | 'failover-in-progress' = 'no-failover';
  readonly #parts: FailoverParts;
  #request: Request = {};
  #deadlineMs = 0;

  constructor(parts: FailoverParts) {
    this.#parts = parts;
    parts.background.tick.listen(this.#advance);
    // An acknowledgement may arrive during a script, when the role must not change.
    parts.replicas.changed.listen(() => {
      if (this.state === 'waiting-for-sync') parts.background.add(this.#advance);
    });
  }

  get command(): CommandSpec {
    return command({
      name: 'failover',
      summary: 'Hand the role of master to a replica, without losing a write.',
      syntax: '[TO host port [FORCE]] [ABORT] [TIMEOUT milliseconds]',
      since: '6.2.0',
      arity: -1,
      flags: ['admin', 'noscript', 'stale'],
      run: (call) => this.#run(call),
    });
  }

  #run({ args, db, reply }: Call): void {
    if (db.keys.slotting)
      throw new CommandError('ERR FAILOVER not allowed in cluster mode. Use CLUSTER FAILOVER command instead.');
    if (args.count === 2 && args.is(1, 'abort')) {
      if (this.state === 'no-failover') throw new CommandError('ERR No failover in progress.');
      this.#end('Failover manually aborted');
    } else {
      this.#start(parseRequest(args));
    }
    reply.ok();
  }

  #start(request: Request): void {
    const { role, replicas, pauses, timer, log, background } = this.#parts;
    const { target, timeoutMs, isForced } = request;
    if (this.state !== 'no-failover') throw new CommandError('ERR FAILOVER already in progress.');
    if (role.master) throw new CommandError('ERR FAILOVER is not valid when server is a replica.');
    if (replicas.all.length === 0) throw new CommandError('ERR FAILOVER requires connected replicas.');
    if (isForced && !(timeoutMs && target))
      throw new CommandError('ERR FAILOVER with force option requires both a timeout and target HOST and IP.');
    if (target) {
      const replica = replicas.all.find((candidate) => isAt(candidate, target));
      if (!replica) throw new CommandError('ERR FAILOVER target HOST and PORT is not a replica.');
      if (replica.state !== 'online') throw new CommandError('ERR FAILOVER target replica is not online.');
    }
    this.#request = request;
    this.#deadlineMs = timer.nowMs() + (timeoutMs ?? Number.POSITIVE_INFINITY);
    this.state = 'waiting-for-sync';
    log('notice', `FAILOVER requested to ${this.targetName}.`);
    pauses.start('failover', 'write');
    background.add(this.#advance);
  }

  private get targetName(): string {
    const { target } = this.#request;
    return target ? `${target.host}:${target.port}` : 'any replica';
  }

  readonly #advance = (): false => {
    if (this.state !== 'waiting-for-sync') return false;
    const { replicas, history, timer, log } = this.#parts;
    const { target, isForced } = this.#request;
    const synced = replicas.online.find(
      (replica) => replica.ackedOffset === history.offset && (!target || isAt(replica, target)),
    );
    if (synced) {
      log('notice', `Failover target ${synced.name} is synced, failing over.`);
      this.#handOver(target ?? { host: synced.ip, port: synced.introduction.listeningPort });
    } else if (timer.nowMs() >= this.#deadlineMs) {
      if (isForced && target) {
        log('notice', `FAILOVER to ${this.targetName} time out exceeded, failing over.`);
        this.#handOver(target);
      } else {
        this.#end('Replica never caught up before timeout');
      }
    }
    return false;
  };

  #handOver(target: Address): void {
    this.state = 'failover-in-progress';
    this.#request.target = target;
    this.#parts.role.follow(target, (isAccepted) =>
      this.#end(isAccepted ? undefined : 'Failover target rejected psync request'),
    );
  }

  #end(failure: string | undefined): void {
    const { role, pauses, log } = this.#parts;
    const hasSteppedDown = this.state === 'failover-in-progress';
    this.state = 'no-failover';
    if (failure !== undefined) {
      log('notice', `FAILOVER to ${this.targetName} aborted: ${failure}`);
      if (hasSteppedDown) role.promote();
    }
    pauses.end('failover');
  }
}
