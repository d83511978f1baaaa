import { type ReplyTree, writeTree } from '../../commands/reply-tree.ts';
import type { CommandSpec } from '../../engine/dispatch/command.ts';
import type { Directory } from '../monitoring/directory.ts';
import type { Group } from '../monitoring/group.ts';
import type { ScriptJob } from '../script-queue.ts';
import { ageMs, describeMaster, describePeer, describeReplica } from './description.ts';
import { namedGroup, subcommand, wordsFrom } from './subcommand.ts';

function describeReplicas({ replicas }: Group): ReplyTree {
  return replicas.filter(({ report }) => report.isAnnounced).map(describeReplica);
}

function describeJob({ argv, program, startMs, attempts }: ScriptJob, nowMs: number): ReplyTree {
  return {
    argv,
    flags: program ? 'running' : 'scheduled',
    pid: String(program?.pid ?? 0),
    [program ? 'run-time' : 'run-delay']: String(Math.floor(Math.max(0, program ? nowMs - startMs : startMs - nowMs))),
    'retry-num': String(attempts),
  };
}

/** The subcommands that change nothing. */
export function queryCommands(directory: Directory): CommandSpec[] {
  const { groups, self } = directory;
  const ofGroup = (name: string, summary: string, describe: (group: Group) => ReplyTree, since?: string): CommandSpec =>
    subcommand({
      name,
      summary,
      syntax: 'master-name',
      ...(since && { since }),
      arity: 3,
      run: ({ args, reply }) => writeTree(reply, describe(namedGroup(directory, args))),
    });

  return [
    ofGroup('master', 'Describe a monitored master.', describeMaster),
    ofGroup('replicas', "Describe a master's replicas.", describeReplicas, '5.0.0'),
    ofGroup('slaves', 'The old name of REPLICAS.', describeReplicas, '2.8.0'),
    ofGroup('sentinels', 'Describe the other sentinels of a master.', ({ peers }) => peers.map(describePeer)),
    subcommand({
      name: 'masters',
      summary: 'Describe every monitored master.',
      arity: 2,
      run: ({ reply }) => writeTree(reply, Array.from(groups.values(), describeMaster)),
    }),
    subcommand({
      name: 'get-master-addr-by-name',
      summary: 'Give the address that clients should write to.',
      syntax: 'master-name',
      arity: 3,
      run({ args, reply }) {
        const address = groups.get(args.text(2))?.currentAddress;
        if (address) reply.texts([self.names.shown(address), String(address.port)]);
        else reply.nullArray();
      },
    }),
    subcommand({
      name: 'myid',
      summary: "Give this sentinel's ID.",
      since: '6.2.0',
      arity: 2,
      run: ({ reply }) => reply.text(self.id),
    }),
    subcommand({
      name: 'info-cache',
      summary: 'Give the last INFO of masters and their replicas, each with its age.',
      syntax: 'master-name [master-name ...]',
      since: '3.2.0',
      arity: -3,
      run({ args, reply }) {
        const wanted = [...new Set(wordsFrom(args, 2))].flatMap((name) => groups.get(name) ?? []);
        const cacheOf = (group: Group): ReplyTree =>
          [group.master, ...group.replicas].map(({ reportedAtMs, info }) => [ageMs(group, reportedAtMs), info ?? null]);
        writeTree(
          reply,
          wanted.flatMap((group) => [group.name, cacheOf(group)]),
        );
      },
    }),
    subcommand({
      name: 'pending-scripts',
      summary: 'List the scripts that run or wait to.',
      arity: 2,
      run: ({ reply }) =>
        writeTree(
          reply,
          self.scripts.jobs.map((job) => describeJob(job, self.timer.nowMs())),
        ),
    }),
  ];
}
