import { decodeLatin1 } from '../protocol/bytes.ts';
import { type RespValue, toPairs } from '../protocol/reply-parser.ts';

interface Topic {
  /** In capitals, as `CLIENT KILL` for a subcommand. */
  name: string;
  syntax: string;
  facts: Map<string, RespValue>;
  /** The keywords among its arguments. */
  tokens: string[];
}

const OVERVIEW = `Type a command, or:
  help <command>   what a command does and takes
  help @<group>    the commands of a group
  <Tab>            complete a command or keyword
  <n> <command>    run a command n times
  clear            clear the screen
  quit             leave
`;

/** Help and completion, from the server's own answers to COMMAND and COMMAND DOCS in RESP2. */
export class CommandHelp {
  readonly #topics: Topic[];

  constructor(table: RespValue, docs: RespValue) {
    const entries = itemsOf(table).flatMap((entry) => [entry, ...itemsOf(itemsOf(entry)[9])]);
    const rows = new Map(entries.map(itemsOf).map((row) => [textOf(row[0]), row]));
    this.#topics = topicsOf(docs, rows).sort((a, b) => (a.name < b.name ? -1 : 1));
  }

  static async from(ask: (commands: string[][]) => Promise<RespValue[]>): Promise<CommandHelp> {
    const [table, docs] = await ask([['COMMAND'], ['COMMAND', 'DOCS']]);
    return new CommandHelp(table, docs);
  }

  /** Without words, it gives the overview and the groups. */
  explain(words: readonly string[], overview = OVERVIEW): string {
    if (words.length === 0) return `${overview}Groups: ${this.#groups().join(' ')}\n`;
    const wanted = words.join(' ').toUpperCase();
    const topics = this.#topics.filter(
      (topic) => `${topic.name} `.startsWith(`${wanted} `) || groupOf(topic).toUpperCase() === wanted,
    );
    return topics.length === 0 ? `No help for '${words.join(' ')}'\n` : `${topics.map(describe).join('')}\n`;
  }

  /** The words that could finish a line, and the part of the line that they replace. */
  complete(line: string): [candidates: string[], partial: string] {
    const words = line.trimStart().split(/\s+/);
    const partial = words.pop() as string;
    const asksHelp = words[0]?.toLowerCase() === 'help';
    const before = words
      .slice(asksHelp ? 1 : 0)
      .map((word) => `${word.toUpperCase()} `)
      .join('');
    const candidates = this.#topics.flatMap(({ name, tokens }) => {
      if (name.startsWith(before)) return name.slice(before.length).split(' ', 1);
      return !asksHelp && before.startsWith(`${name} `) ? tokens : [];
    });
    if (before === '') candidates.push(...(asksHelp ? this.#groups() : ['HELP', 'CLEAR', 'EXIT']));
    const inLowerCase = /[a-z]/.test(partial === '' ? line : partial);
    const matches = candidates
      .filter((word) => word.toUpperCase().startsWith(partial.toUpperCase()))
      .map((word) => partial + (inLowerCase ? word.toLowerCase() : word).slice(partial.length));
    return [[...new Set(matches)], partial];
  }

  /** What the command that a line starts with takes and does. */
  hint(line: string): { name: string; syntax: string; summary: string } | undefined {
    const typed = `${line.trim().split(/\s+/, 2).join(' ').toUpperCase()} `;
    const topic = this.#topics.findLast(({ name }) => typed.startsWith(`${name} `));
    return topic && { name: topic.name, syntax: topic.syntax, summary: textOf(topic.facts.get('summary')) };
  }

  #groups(): string[] {
    return [...new Set(this.#topics.map(groupOf))].sort();
  }
}

function topicsOf(docs: RespValue | undefined, rows: Map<string, RespValue[]>): Topic[] {
  return [...fieldsOf(docs)].flatMap(([name, doc]) => {
    const facts = fieldsOf(doc);
    const args = itemsOf(facts.get('arguments'));
    const syntax = args.length > 0 ? args.map(syntaxOf).join(' ') : outlineOf(rows.get(name));
    const topic = { name: name.replace('|', ' ').toUpperCase(), syntax, facts, tokens: args.flatMap(tokensOf) };
    return [topic, ...topicsOf(facts.get('subcommands'), rows)];
  });
}

function syntaxOf(argument: RespValue): string {
  const fields = fieldsOf(argument);
  const type = textOf(fields.get('type'));
  const flags = itemsOf(fields.get('flags')).map(textOf);
  const parts = itemsOf(fields.get('arguments')).map(syntaxOf);
  const ownName = type === 'pure-token' ? '' : textOf(fields.get('display_text') ?? fields.get('name'));
  const value = parts.length > 0 ? parts.join(type === 'oneof' ? '|' : ' ') : ownName;
  const once = `${textOf(fields.get('token'))} ${value}`.trim();
  const all = flags.includes('multiple') ? `${once} [${flags.includes('multiple_token') ? once : value} ...]` : once;
  return flags.includes('optional') ? `[${all}]` : all;
}

/** What a command's arity and key positions tell, where its arguments are not documented. */
function outlineOf(row: RespValue[] | undefined): string {
  if (!row) return '';
  const [arity, firstKey, lastKey, step] = [1, 3, 4, 5].map((column) => Number(row[column].value));
  const words: string[] = [];
  for (let at = textOf(row[0]).split('|').length; at < Math.abs(arity); at++) {
    const inRange = firstKey > 0 && at >= firstKey && at <= (lastKey < 0 ? Math.abs(arity) + lastKey : lastKey);
    words.push(inRange && (at - firstKey) % step === 0 ? 'key' : 'arg');
  }
  return [...words, ...(arity < 0 ? ['[arg ...]'] : [])].join(' ');
}

function tokensOf(argument: RespValue): string[] {
  const fields = fieldsOf(argument);
  const token = textOf(fields.get('token'));
  return [...(/^\w/.test(token) ? [token] : []), ...itemsOf(fields.get('arguments')).flatMap(tokensOf)];
}

function describe({ name, syntax, facts }: Topic): string {
  const lines = ['summary', 'since', 'group'].filter((fact) => facts.has(fact));
  return `\n  ${`${name} ${syntax}`.trim()}\n${lines.map((fact) => `  ${fact}: ${textOf(facts.get(fact))}\n`).join('')}`;
}

function groupOf({ facts }: Topic): string {
  return `@${textOf(facts.get('group'))}`;
}

function itemsOf(reply: RespValue | undefined): RespValue[] {
  return reply?.type === 'array' ? reply.value : [];
}

function fieldsOf(reply: RespValue | undefined): Map<string, RespValue> {
  return new Map(toPairs(itemsOf(reply)).map(([name, value]) => [textOf(name), value]));
}

function textOf(reply: RespValue | undefined): string {
  return reply?.type === 'bulk' ? decodeLatin1(reply.value) : String(reply?.value ?? '');
}
