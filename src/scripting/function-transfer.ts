import { RdbError } from '../codec/rdb-error.ts';
import { type CommandSpec, command } from '../engine/dispatch/command.ts';
import type { Gate } from '../keyspace/gate.ts';
import type { Args } from '../protocol/args.ts';
import { CommandError, subcommandSyntaxError } from '../protocol/command-error.ts';
import { BAD_PAYLOAD, dumpFunctions, openPayload, readFunctions } from '../rdb/payload.ts';
import { Compressor } from '../structures/packs/lzf.ts';
import { loadTimeoutMs } from './function-commands.ts';
import { type Libraries, LibraryExists, type LoadPolicy } from './libraries.ts';
import { ON_ALL_SHARDS } from './script-commands.ts';

const POLICIES: readonly LoadPolicy[] = ['append', 'replace', 'flush'];

/** FUNCTION DUMP and RESTORE, whose payload Redis reads and writes too. */
export function functionTransfer(libraries: Libraries, gate: Gate, compresses: () => boolean): CommandSpec[] {
  return [
    command({
      name: 'function|dump',
      summary: 'Serialize all libraries.',
      since: '7.0.0',
      arity: 2,
      flags: ['noscript'],
      run: ({ reply }) => reply.bulk(dumpFunctions(libraries.sources(), compresses() ? new Compressor() : undefined)),
    }),
    command({
      name: 'function|restore',
      summary: 'Add the libraries that FUNCTION DUMP serialized: all of them or none.',
      syntax: 'serialized-value [FLUSH | APPEND | REPLACE]',
      since: '7.0.0',
      arity: -3,
      flags: ['write', 'denyoom', 'noscript'],
      tips: ON_ALL_SHARDS,
      run(call) {
        const policy = readPolicy(call.args);
        const payload = openPayload(call.args.at(2));
        if (!payload) throw BAD_PAYLOAD;
        try {
          libraries.load(readFunctions(payload), policy, loadTimeoutMs(call));
        } catch (error) {
          // Unlike LOAD, it does not quote the name.
          if (error instanceof LibraryExists) throw new CommandError(`ERR Library ${error.libraryName} already exists`);
          throw error instanceof RdbError ? new CommandError(`ERR ${error.reason}`) : error;
        }
        gate.dirty++;
        call.reply.ok();
      },
    }),
  ];
}

function readPolicy(args: Args): LoadPolicy {
  if (args.count > 4) throw subcommandSyntaxError('function', args.text(1));
  const policy = args.count === 3 ? 'append' : POLICIES.find((name) => args.is(3, name));
  if (!policy)
    throw new CommandError('ERR Wrong restore policy given, value should be either FLUSH, APPEND or REPLACE.');
  return policy;
}
