import type { EmbeddedServer } from '../../src/index.ts';
import { fromByteString } from '../../src/protocol/bytes.ts';
import { startsFeed } from '../../src/remote/backend/backend.ts';
import { type Connection, StreamConnection, sendWords } from '../../src/remote/backend/connection.ts';
import { formatForTerminal } from '../../src/remote/format-reply.ts';
import { type CommandLine, expand, parseScript, toMs } from './command-lines.ts';
import { sleep } from './sleep.ts';
import type { Audience, Stage } from './stage.ts';

export interface Recipient {
  /** Left out where there is only one. */
  readonly name?: string;
  readonly server: EmbeddedServer;
}

export type Action = (...words: string[]) => unknown;

/** What a stage offers to its scripts. */
export interface Cast {
  /** The servers that get a command, given the name before its `>`. Throws if there is none of that name. */
  recipients(target: string | undefined): Recipient[];
  readonly actions?: Readonly<Record<string, Action>>;
  readonly variables?: ReadonlyMap<string, string>;
  /** For a picture that shows how things came about, and so must miss no state. */
  afterCommand?(): unknown;
}

const LINE_PAUSE_MS = 300;
/** The repeats of one line share this time, with at most one pause of the first kind each. */
const REPEATS_PAUSE_MS = 2400;
const MAX_REPLY_CHARS = 1500;

/** Runs scripts of commands. Each server has one connection, so that MULTI and ASKING carry over to the next line. */
export function commandRunner(cast: Cast): Stage['run'] {
  const actions = new Map<string, Action>(
    Object.entries({ ...cast.actions, wait: (seconds: string) => sleep(toMs(seconds)) }),
  );
  const connections = new WeakMap<EmbeddedServer, Connection>();
  const connectionTo = (server: EmbeddedServer): Connection => {
    if (!connections.get(server)?.isOpen) connections.set(server, new StreamConnection(server.connect()));
    return connections.get(server) as Connection;
  };

  async function act([name, ...words]: readonly string[]): Promise<void> {
    const action = actions.get(name.toLowerCase());
    if (!action) throw new Error(`There is no !${name} here, only !${[...actions.keys()].join(', !')}`);
    await action(...words);
  }

  async function send({ target, words, repeat }: CommandLine, audience: Audience): Promise<void> {
    if (startsFeed(words)) throw new Error(`${words[0]} never ends, so it cannot be part of a step`);
    const recipients = cast.recipients(target);
    const pauseMs = Math.min(LINE_PAUSE_MS, REPEATS_PAUSE_MS / repeat);
    const repeatsPerPause = Math.ceil(20 / pauseMs);
    for (let n = 1; n <= repeat; n++) {
      const variables = new Map(cast.variables).set('n', String(n));
      const expanded = words.map((word) => expand(word, variables));
      for (const { name, server } of recipients) {
        const reply = await sendWords(connectionTo(server), expanded);
        if (n < repeat) continue;
        const text = clip(fromByteString(formatForTerminal(reply)));
        audience.print({
          kind: reply.type === 'error' ? 'error' : 'reply',
          text,
          who: name === target ? undefined : name,
        });
      }
      await cast.afterCommand?.();
      if (audience.isWatching && n < repeat && n % repeatsPerPause === 0) await sleep(pauseMs * repeatsPerPause);
    }
  }

  return async (script, audience) => {
    for (const [index, line] of parseScript(script).entries()) {
      if (audience.isWatching && index > 0) await sleep(LINE_PAUSE_MS);
      audience.print({ kind: line.kind, text: line.text, who: line.kind === 'command' ? line.target : undefined });
      await (line.kind === 'action' ? act(line.words) : send(line, audience));
    }
  };
}

/** For a stage with one server, which a script has no need to name. */
export function only(server: () => EmbeddedServer): Cast['recipients'] {
  return (target) => {
    if (target !== undefined) throw new Error(`There is one server here, so leave out ${target}>`);
    return [{ server: server() }];
  };
}

export function named<Each extends { readonly name?: string }>(all: readonly Each[], name: string | undefined): Each {
  const found = all.find((each) => each.name?.toLowerCase() === name?.toLowerCase());
  if (!found) throw new Error(`Name one of these servers: ${all.map((each) => each.name).join(', ')}`);
  return found;
}

function clip(text: string): string {
  return text.length > MAX_REPLY_CHARS ? `${text.slice(0, MAX_REPLY_CHARS)}…` : text;
}
