import { type CommandSpec, command } from '../engine/dispatch/command.ts';
import type { Args } from '../protocol/args.ts';
import { CommandError } from '../protocol/command-error.ts';
import { matchesGlob } from '../protocol/glob.ts';
import type { Reply } from '../protocol/reply.ts';
import { Slice } from '../protocol/slice.ts';
import type { Libraries } from './libraries.ts';
import type { Library, LibraryFunction } from './library-loader.ts';
import type { Runner } from './runner.ts';
import { SCRIPT_FLAGS } from './script-flags.ts';

export function functionReports(runner: Runner, libraries: Libraries): CommandSpec[] {
  return [
    command({
      name: 'function|list',
      summary: 'Describe the libraries and their functions.',
      syntax: '[LIBRARYNAME library-name-pattern] [WITHCODE]',
      since: '7.0.0',
      arity: -2,
      flags: ['noscript'],
      tips: ['nondeterministic_output_order'],
      run({ args, reply }) {
        const { pattern, withCode } = readListOptions(args);
        const listed = [...libraries.byName.values()].filter(
          ({ name }) => !pattern || matchesGlob(pattern, Slice.of(name), true),
        );
        reply.array(listed.length);
        for (const library of listed) describeLibrary(reply, library, withCode);
      },
    }),
    command({
      name: 'function|stats',
      summary: 'Describe the running function, and count the libraries.',
      since: '7.0.0',
      arity: 2,
      flags: ['noscript', 'allow_busy'],
      tips: ['nondeterministic_output', 'request_policy:all_shards', 'response_policy:special'],
      run({ reply }) {
        runner.refuseIfBusyWithOther('FUNCTION');
        reply.map(2);
        reply.text('running_script');
        describeRunning(reply, runner);
        reply.text('engines');
        reply.map(1);
        reply.text('LUA');
        reply.map(2);
        reply.text('libraries_count');
        reply.integer(libraries.byName.size);
        reply.text('functions_count');
        reply.integer(libraries.functions.size);
      },
    }),
  ];
}

function readListOptions(args: Args): { pattern: Slice | undefined; withCode: boolean } {
  let pattern: Slice | undefined;
  let withCode = false;
  for (let i = 2; i < args.count; i++) {
    if (!withCode && args.is(i, 'withcode')) withCode = true;
    else if (pattern || !args.is(i, 'libraryname')) throw new CommandError(`ERR Unknown argument ${args.text(i)}`);
    else if (++i < args.count) pattern = args.at(i);
    else throw new CommandError('ERR library name argument was not given');
  }
  return { pattern, withCode };
}

function describeLibrary(reply: Reply, { name, source, functions }: Library, withCode: boolean): void {
  reply.map(withCode ? 4 : 3);
  for (const text of ['library_name', name, 'engine', 'LUA', 'functions']) reply.text(text);
  reply.array(functions.size);
  for (const entry of functions.values()) describeFunction(reply, entry);
  if (withCode) for (const text of ['library_code', source]) reply.text(text);
}

function describeFunction(reply: Reply, { name, description, flags }: LibraryFunction): void {
  reply.map(3);
  for (const text of ['name', name, 'description']) reply.text(text);
  if (description === undefined) reply.null();
  else reply.text(description);
  reply.text('flags');
  reply.set(flags.size);
  for (const flag of SCRIPT_FLAGS) if (flags.has(flag)) reply.status(flag);
}

function describeRunning(reply: Reply, { running, elapsedMs }: Runner): void {
  if (!running) return reply.null();
  const { args } = running.call;
  reply.map(3);
  for (const text of ['name', running.script.name, 'command']) reply.text(text);
  reply.array(args.count);
  for (let i = 0; i < args.count; i++) reply.bulk(args.at(i));
  reply.text('duration_ms');
  reply.integer(Math.floor(elapsedMs));
}
