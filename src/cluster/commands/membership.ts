import type { Args } from '../../protocol/args.ts';
import { CommandError, SYNTAX_ERROR } from '../../protocol/command-error.ts';
import { asIpAddress } from '../../protocol/ip-address.ts';
import type { Bus } from '../bus/bus.ts';
import { BUS_PORT_OFFSET } from '../nodes-conf.ts';
import { ADMIN, type ClusterCommand, limitArguments, nodeAt } from './cluster-command.ts';

function portAt(args: Args, index: number, kind: string): number {
  return args.integer(index, new CommandError(`ERR Invalid ${kind} port specified: ${args.text(index)}`));
}

const meet: ClusterCommand = {
  name: 'cluster|meet',
  summary: "Join another node's cluster and this one's.",
  syntax: 'ip port [cluster-bus-port]',
  since: '3.0.0',
  arity: -4,
  flags: ADMIN,
  run({ args, reply }, { bus }) {
    limitArguments(args, 5);
    const ip = asIpAddress(args.text(2));
    const port = portAt(args, 3, 'base');
    const busPort = args.count === 5 ? portAt(args, 4, 'bus') : port + BUS_PORT_OFFSET;
    if (!ip || [port, busPort].some((each) => each <= 0 || each > 65_535))
      throw new CommandError(`ERR Invalid node address specified: ${args.text(2)}:${args.text(3)}`);
    // Which kind of port it is, the node will say itself.
    bus.membership.startHandshake({ ip, tcpPort: port, tlsPort: port, busPort }, true);
    reply.ok();
  },
};

const forget: ClusterCommand = {
  name: 'cluster|forget',
  summary: 'Remove a node from the cluster.',
  syntax: 'node-id',
  since: '3.0.0',
  arity: 3,
  flags: ADMIN,
  run({ args, reply }, { bus }) {
    const { myself } = bus.topology;
    // Gossip may have been quicker than the tool that tells every node.
    if (!bus.topology.find(args.text(2)) && bus.bans.has(args.text(2))) return reply.ok();
    const node = nodeAt(bus, args, 2);
    if (node === myself) throw new CommandError("ERR I tried hard but I can't forget myself...");
    if (node === myself.master) throw new CommandError("ERR Can't forget my master!");
    bus.membership.forget(node);
    reply.ok();
  },
};

const replicate: ClusterCommand = {
  name: 'cluster|replicate',
  summary: 'Make this node a replica of a master.',
  syntax: 'node-id',
  since: '3.0.0',
  arity: 3,
  flags: ADMIN,
  run({ args, db, reply }, { bus }) {
    const { myself } = bus.topology;
    const master = nodeAt(bus, args, 2);
    if (master === myself) throw new CommandError("ERR Can't replicate myself");
    if (!master.isMaster) throw new CommandError('ERR I can only replicate a master, not a replica.');
    if (myself.isMaster && (myself.slotCount > 0 || db.keys.size > 0))
      throw new CommandError('ERR To set a master the node must be empty and without assigned slots.');
    bus.roles.follow(master);
    reply.ok();
  },
};

function becomeNewNode({ host, topology }: Bus): void {
  const { myself } = topology;
  topology.currentEpoch = topology.lastVoteEpoch = myself.configEpoch = 0n;
  topology.rename(myself, host.newId());
  myself.shardId = host.newId();
  host.log('notice', `Node hard reset, now I'm ${myself.id}`);
}

const reset: ClusterCommand = {
  name: 'cluster|reset',
  summary: 'Have a node forget its cluster, and with HARD its own ID too.',
  syntax: '[HARD | SOFT]',
  since: '3.0.0',
  arity: -2,
  flags: ['admin', 'noscript', 'stale'],
  run({ args, db, effects, reply }, { bus, keyspace }) {
    const { host, topology } = bus;
    const { myself } = topology;
    limitArguments(args, 3);
    const isHard = args.count === 3 && args.is(2, 'hard');
    if (args.count === 3 && !isHard && !args.is(2, 'soft')) throw SYNTAX_ERROR;
    if (myself.isMaster && db.keys.size > 0)
      throw new CommandError("ERR CLUSTER RESET can't be called with master nodes containing keys");
    const wasReplica = myself.isReplica;
    bus.roles.lead();
    if (wasReplica) {
      keyspace.flush();
      // Otherwise the AOF would bring the keys back, and their slots with them.
      effects.also(db.index, ['FLUSHALL']);
      myself.shardId = host.newId();
    }
    for (const node of [...topology.nodes]) if (node !== myself) bus.membership.remove(node);
    topology.slots.transfer(myself, undefined);
    topology.slots.closeSlots();
    bus.bans.clear();
    if (isHard) becomeNewNode(bus);
    topology.touch(myself);
    reply.ok();
  },
};

const saveconfig: ClusterCommand = {
  name: 'cluster|saveconfig',
  summary: 'Write nodes.conf now.',
  since: '3.0.0',
  arity: 2,
  flags: ADMIN,
  run({ reply }, { bus }) {
    try {
      bus.host.save();
    } catch (error) {
      throw new CommandError(`ERR error saving the cluster node config: ${(error as Error).message}`);
    }
    reply.ok();
  },
};

export const MEMBERSHIP_COMMANDS = [meet, forget, replicate, reset, saveconfig];
