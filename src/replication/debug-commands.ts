import type { DebugSpec } from '../engine/dispatch/debug-table.ts';
import type { History } from './history.ts';
import type { Producer } from './master/producer.ts';
import type { Role } from './role.ts';

export interface DebugParts {
  readonly role: Role;
  readonly history: History;
  readonly producer: Producer;
}

export function debugCommands({ role, history, producer }: DebugParts): DebugSpec[] {
  return [
    {
      name: 'change-repl-id',
      summary: 'Take a new replication ID, so that nobody can resume under the old ones.',
      arity: 2,
      run({ reply }) {
        history.rename(history.newId());
        reply.ok();
      },
    },
    {
      name: 'replicate',
      summary: 'Send a command to the replicas without running it.',
      syntax: 'command [argument ...]',
      arity: -3,
      run({ args, reply }) {
        if (!role.master) producer.send(args.range(2).map((part) => part.toBuffer()));
        reply.ok();
      },
    },
  ];
}
