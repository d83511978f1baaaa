import type { Args } from '../../protocol/args.ts';
import { decodeLatin1 } from '../../protocol/bytes.ts';
import type { Reply } from '../../protocol/reply.ts';
import type { Slice } from '../../protocol/slice.ts';
import { Command, type CommandGroup, type CommandSpec } from './command.ts';
import { NameIndex } from './name-index.ts';

/** More than the prefix of any deferred feature. */
const PREFIX_BYTES = 32;

/** Every command of one server. Dispatch, COMMAND, ACL and the reference all derive from it. */
export class CommandTable {
  /** Commands and subcommands by `id`, without those of features that are still deferred. */
  readonly installed: Command[] = [];
  /** Which of the commands that features declare this server has. */
  admits: (spec: CommandSpec) => boolean = () => true;
  readonly #installDeferred: (commandName?: string) => void;
  readonly #callable = new Map<string, Command>();
  readonly #byName = new Map<string, Command>();
  readonly #index = new NameIndex<Command>(1024);
  readonly #subcommandIndexes = new Map<Command, NameIndex<Command>>();

  constructor(installDeferred: (commandName?: string) => void) {
    this.#installDeferred = installDeferred;
  }

  get all(): readonly Command[] {
    this.#installDeferred();
    return this.installed;
  }

  /** The commands that a client can call, by the names that `rename-command` has left them. */
  get callable(): ReadonlyMap<string, Command> {
    this.#installDeferred();
    return this.#callable;
  }

  /** A container must be added before its subcommands, which may come from any feature. */
  add(group: CommandGroup, specs: readonly CommandSpec[]): void {
    for (const spec of specs.filter(this.admits)) {
      if (this.#byName.has(spec.name)) throw new Error(`the command ${spec.name} is declared twice`);
      const command = new Command(this.installed.length, group, spec);
      this.installed.push(command);
      this.#byName.set(spec.name, command);
      const bar = spec.name.indexOf('|');
      if (bar < 0) this.#expose(spec.name, command);
      else this.#adopt(this.#byName.get(spec.name.slice(0, bar)) as Command, spec.name.slice(bar + 1), command);
      if (spec.isContainer) {
        this.#subcommandIndexes.set(command, new NameIndex(32));
        this.add(group, [helpFor(command)]);
      }
    }
  }

  /** An empty name leaves the command without one. */
  rename(name: string, newName: string): void {
    const command = this.callable.get(name) as Command;
    this.#callable.delete(name);
    this.#index.delete(name);
    if (newName !== '') this.#expose(newName, command);
  }

  /** By its declared name, such as "get" or "client|list". */
  named(name: string): Command | undefined {
    if (!this.#byName.has(name)) this.#installDeferred(name);
    return this.#byName.get(name);
  }

  /** By the name that a client calls it. */
  find(name: Slice): Command | undefined {
    return this.#index.get(name) ?? this.#findDeferred(name);
  }

  /** The command or subcommand that a request calls. */
  lookup(args: Args): Command | undefined {
    const command = this.find(args.at(0));
    if (command === undefined || !command.isContainer || args.count === 1) return command;
    return this.#subcommandIndexes.get(command)?.get(args.at(1));
  }

  /** Redis's error for a request that `lookup` found nothing for. */
  describeUnknown(args: Args): string {
    const excerpt = (index: number, maxLength: number): string => {
      const { block, start, end } = args.at(index);
      return decodeLatin1(block.bytes, start, Math.min(end, start + maxLength)).split('\0')[0];
    };
    if (this.#index.get(args.at(0))) {
      return `ERR unknown subcommand '${excerpt(1, 128)}'. Try ${args.text(0).toUpperCase()} HELP.`;
    }
    let shown = '';
    for (let i = 1; i < args.count && shown.length < 128; i++) shown += `'${excerpt(i, 128 - shown.length)}' `;
    return `ERR unknown command '${excerpt(0, 128)}'${shown && `, with args beginning with: ${shown}`}`;
  }

  #findDeferred(name: Slice): Command | undefined {
    const { block, start, end } = name;
    this.#installDeferred(decodeLatin1(block.bytes, start, Math.min(end, start + PREFIX_BYTES)).toLowerCase());
    return this.#index.get(name);
  }

  #expose(name: string, command: Command): void {
    this.#callable.set(name, command);
    this.#index.set(name, command);
  }

  #adopt(parent: Command, name: string, subcommand: Command): void {
    subcommand.parent = parent;
    parent.subcommands.push(subcommand);
    this.#subcommandIndexes.get(parent)?.set(name, subcommand);
  }
}

type HelpTopic = Pick<CommandSpec, 'name' | 'syntax' | 'summary'>;

export function replyWithHelp(reply: Reply, commandName: string, topics: readonly HelpTopic[]): void {
  const lines = [`${commandName.toUpperCase()} <subcommand> [<arg> [value] [opt] ...]. Subcommands are:`];
  for (const { name, syntax, summary } of topics.toSorted((a, b) => a.name.localeCompare(b.name, 'en'))) {
    lines.push(`${name.replace(/.*\|/, '').toUpperCase()} ${syntax ?? ''}`.trimEnd(), `    ${summary}`);
  }
  reply.array(lines.length);
  for (const line of lines) reply.status(line);
}

function helpFor({ name, spec, subcommands }: Command): CommandSpec {
  return {
    name: `${name}|help`,
    summary: 'List the subcommands.',
    since: spec.helpSince ?? spec.since,
    arity: 2,
    flags: ['loading', 'stale'],
    categories: spec.categories?.length ? spec.categories : undefined,
    run: ({ reply }) =>
      replyWithHelp(
        reply,
        name,
        subcommands.map((subcommand) => subcommand.spec),
      ),
  };
}
