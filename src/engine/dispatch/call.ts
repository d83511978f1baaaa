import type { Database } from '../../keyspace/database.ts';
import type { DataTime } from '../../keyspace/gate.ts';
import type { Args } from '../../protocol/args.ts';
import type { Reply } from '../../protocol/reply.ts';
import type { RequestLimits } from '../../protocol/request-parser.ts';
import type { Random } from '../../structures/random.ts';
import type { Blocking } from '../blocking/blocking.ts';
import type { Client } from '../clients/client.ts';
import type { Effects } from '../effects/effects.ts';
import type { HeapBudget } from '../memory/heap-budget.ts';

/** The parts of a call that are the same for all clients. */
export interface CallServices {
  readonly effects: Effects;
  readonly blocking: Blocking;
  readonly heap: HeapBudget;
  readonly time: DataTime;
  readonly random: Random;
  readonly limits: RequestLimits;
}

/** What a handler is given. Each client has one, filled in anew for every command. */
export interface Call extends CallServices {
  args: Args;
  /** The database that was selected when the command began. */
  db: Database;
  readonly reply: Reply;
  readonly client: Client;
}
