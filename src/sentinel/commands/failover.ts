import type { Call } from '../../engine/dispatch/call.ts';
import type { CommandSpec } from '../../engine/dispatch/command.ts';
import { CommandError } from '../../protocol/command-error.ts';
import { INT64_MAX, toInt64 } from '../../protocol/integer.ts';
import { chooseReplica } from '../failover/replica-choice.ts';
import type { Directory } from '../monitoring/directory.ts';
import type { Group } from '../monitoring/group.ts';
import { FAILURES, type Self } from '../self.ts';
import { NOT_SAVED, namedGroup, subcommand, wordsFrom } from './subcommand.ts';

function answerPeer({ self, groups }: Directory, { args, reply }: Call): void {
  const address = { host: args.text(2), port: args.integer(3) };
  const epoch = BigInt(args.int64(4));
  const candidate = args.text(5);
  const group = [...groups.values()].find(({ master }) => self.names.areSame(master.address, address));
  const ballot = candidate === '*' ? undefined : group?.ballot;
  if (ballot?.cast(candidate, epoch)) ballot.announce();
  reply.array(3);
  reply.integer(Number(group?.master.isDown === true && !self.isTilted()));
  reply.text(ballot?.leader ?? '*');
  reply.integer(toInt64(ballot?.epoch ?? 0n) ?? INT64_MAX);
}

function checkQuorum({ peers, options, majority }: Group): string {
  const usableCount = 1 + peers.filter(({ isDown }) => !isDown).length;
  const shortfalls = [
    ...(usableCount < options.quorum ? ['specified quorum for this master'] : []),
    ...(usableCount < majority ? ['majority and authorize a failover'] : []),
  ].map((goal) => `Not enough available Sentinels to reach the ${goal}`);
  if (shortfalls.length > 0)
    throw new CommandError(`NOQUORUM ${usableCount} usable Sentinels. ${shortfalls.join('. ')}`);
  return `OK ${usableCount} usable Sentinels. Quorum and failover authorization can be reached`;
}

function simulateFailure(self: Self, { args, reply }: Call): void {
  self.failures.clear();
  for (const word of wordsFrom(args, 2)) {
    if (word.toLowerCase() === 'help') return reply.texts(FAILURES);
    const failure = FAILURES.find((name) => name === word.toLowerCase());
    if (!failure) throw new CommandError('ERR Unknown failure simulation specified');
    self.failures.add(failure);
    self.log('warning', `Failure simulation: this Sentinel will ${failure.replaceAll('-', ' ')}`);
  }
  reply.ok();
}

/** The subcommands that concern elections and failovers. */
export function failoverCommands(directory: Directory): CommandSpec[] {
  const { self } = directory;
  return [
    subcommand({
      name: 'is-master-down-by-addr',
      summary: 'Tell another sentinel whether a master looks down, and vote if it gives its ID instead of *.',
      syntax: 'ip port current-epoch runid',
      arity: 6,
      run: (call) => answerPeer(directory, call),
    }),
    subcommand({
      name: 'ckquorum',
      summary: 'Check that enough sentinels are reachable to fail a master over.',
      syntax: 'master-name',
      arity: 3,
      run: ({ args, reply }) => reply.status(checkQuorum(namedGroup(directory, args))),
    }),
    subcommand({
      name: 'failover',
      summary: 'Replace a master now, without asking the other sentinels.',
      syntax: 'master-name',
      arity: 3,
      run({ args, reply }) {
        const group = namedGroup(directory, args);
        if (group.failover) throw new CommandError('INPROG Failover already in progress');
        if (!chooseReplica(group)) throw new CommandError('NOGOODSLAVE No suitable replica to promote');
        self.log('notice', `Executing user requested FAILOVER of '${group.name}'`);
        if (!group.startFailover(true)) throw NOT_SAVED;
        reply.ok();
      },
    }),
    subcommand({
      name: 'simulate-failure',
      summary: 'Have this sentinel crash in the middle of its next failover.',
      syntax: '[CRASH-AFTER-ELECTION] [CRASH-AFTER-PROMOTION] [HELP]',
      since: '3.2.0',
      arity: -3,
      run: (call) => simulateFailure(self, call),
    }),
  ];
}
