import { CommandError, SYNTAX_ERROR } from '../../protocol/command-error.ts';
import { ADMIN, type ClusterCommand, limitArguments, VARYING_OUTPUT } from './cluster-command.ts';

const failover: ClusterCommand = {
  name: 'cluster|failover',
  summary:
    "Have a replica take its master's place: in step with it, by FORCE without it, or by TAKEOVER without a vote.",
  syntax: '[FORCE | TAKEOVER]',
  since: '3.0.0',
  arity: -2,
  flags: ADMIN,
  run({ args, reply }, { bus }) {
    const { master, isMaster } = bus.topology.myself;
    limitArguments(args, 3);
    const mode = args.count === 3 ? args.keyword(2) : undefined;
    if (mode !== undefined && mode !== 'force' && mode !== 'takeover') throw SYNTAX_ERROR;
    if (isMaster) throw new CommandError('ERR You should send CLUSTER FAILOVER to a replica');
    if (!master) throw new CommandError("ERR I'm a replica but my master is unknown to me");
    if (!mode && (master.health === 'failed' || !master.outbound))
      throw new CommandError('ERR Master is down or failed, please use CLUSTER FAILOVER FORCE');
    if (mode === 'takeover') {
      bus.host.log('notice', 'Taking over the master (user request).');
      bus.claims.bumpEpoch();
      bus.roles.replace(master);
    } else {
      bus.failOver(master, mode === 'force');
    }
    reply.ok();
  },
};

const bumpepoch: ClusterCommand = {
  name: 'cluster|bumpepoch',
  summary: 'Give this node the highest config epoch, without a vote.',
  since: '3.0.0',
  arity: 2,
  flags: ADMIN,
  tips: VARYING_OUTPUT,
  run({ reply }, { bus }) {
    const outcome = bus.claims.bumpEpoch() ? 'BUMPED' : 'STILL';
    reply.status(`${outcome} ${bus.topology.myself.configEpoch}`);
  },
};

const setConfigEpoch: ClusterCommand = {
  name: 'cluster|set-config-epoch',
  summary: 'Give a new node its first config epoch.',
  syntax: 'config-epoch',
  since: '3.0.0',
  arity: 3,
  flags: ADMIN,
  run({ args, reply }, { bus: { host, topology } }) {
    const epoch = BigInt(args.int64(2));
    if (epoch < 0n) throw new CommandError(`ERR Invalid config epoch specified: ${epoch}`);
    if (topology.nodes.length > 1)
      throw new CommandError('ERR The user can assign a config epoch only when the node does not know any other node.');
    if (topology.myself.configEpoch !== 0n) throw new CommandError('ERR Node config epoch is already non-zero');
    topology.setConfigEpoch(topology.myself, epoch);
    host.log('notice', `configEpoch set to ${epoch} via CLUSTER SET-CONFIG-EPOCH`);
    reply.ok();
  },
};

export const EPOCH_COMMANDS = [failover, bumpepoch, setConfigEpoch];
