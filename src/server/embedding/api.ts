// The types that users of `createServer` see. They import no internals, so the package ships few declarations.
import type { Duplex } from 'node:stream';
import type { CommandPart } from '../../protocol/encode-command.ts';
import type { ReplyValue } from '../reply-value.ts';

/** A directive's value. A boolean stands for yes or no, and a list repeats the directive. */
export type ConfigValue = string | number | bigint | boolean | readonly string[];

export interface ServerOptions {
  /** By default, or if 0, a free one. */
  readonly port?: number;
  /** With false the server opens no socket, and is reached through `connect`, `ioredisOptions` and `call`. */
  readonly listen?: boolean;
  /** Also serves Upstash's REST protocol, on a free loopback port with a random token. */
  readonly rest?: boolean;
  /** Where the server keeps its data, durably. It is created if need be. Without it, no data touches the disk. */
  readonly dir?: string;
  /** Directives of redis.conf, such as `{ requirepass: 'secret', databases: 4 }`. */
  readonly config?: Readonly<Record<string, ConfigValue | undefined>>;
  /** Takes each line of the log. Without this or a `logfile`, nothing is logged. */
  readonly log?: (line: string) => void;
  /** 'real', the default, ignores fake timers. 'frozen' stands still until moved. 'fake-timers' follows the global `Date`. */
  readonly clock?: 'real' | 'frozen' | 'fake-timers';
  /** An integer that makes random choices and the order of keys repeatable. For tests only: it also fixes the hash function. */
  readonly seed?: number;
  /** Runs the server in a worker thread, where it and the application do not hold each other up. */
  readonly thread?: boolean;
}

/** The time of TTLs, stream IDs, TIME, idle times and blocking timeouts. */
export interface ServerClock {
  /** In Unix milliseconds. */
  now(): number;
  /** Moves time on. Keys that are due expire, and blocked commands time out, before it returns. */
  advance(ms: number): void;
  /** Moves to a date or to Unix milliseconds, in either direction. */
  set(time: Date | number): void;
  freeze(): void;
  /** Lets time run on from where it stands. */
  unfreeze(): void;
}

/** A command's first words, each a glob, as in 'GET' or 'SET user:*'; or a test of all its words, the first in upper case. */
export type CommandMatcher = string | ((words: string[]) => boolean);

export interface FaultOptions {
  /** How many commands it strikes. By default all, until it is removed. */
  readonly times?: number;
}

export interface Fault extends Disposable {
  /** How many commands it has struck. */
  readonly hits: number;
  remove(): void;
}

/** Trouble for clients, on demand. A command meets the oldest fault that matches it. */
export interface Faults {
  /** Answers with an error, such as 'LOADING try later', in place of running the command. */
  fail(match: CommandMatcher, options?: FaultOptions & { readonly error?: string }): Fault;
  /** Keeps the command, and those behind it on its connection, waiting for some real time. */
  delay(match: CommandMatcher, delayMs: number, options?: FaultOptions): Fault;
  /** Closes the connection without a reply: 'before' the command runs, by default, or 'after'. */
  drop(match: CommandMatcher, options?: FaultOptions & { readonly when?: 'before' | 'after' }): Fault;
  /** Closes every client's connection now, and returns how many. */
  dropConnections(): number;
  /** Removes all faults, and lets delayed commands go on. */
  clear(): void;
}

/** A server's data, functions, settings and clock at one moment. It can be restored any number of times. */
export interface Checkpoint {
  readonly sizeBytes: number;
}

export interface RecordedCommand {
  /** The command's name and arguments as they were sent, read as UTF-8. */
  readonly args: string[];
  /** The database that the client had selected. */
  readonly db: number;
  /** As CLIENT ID gives it. */
  readonly clientId: number;
}

export interface Recording extends Array<RecordedCommand>, Disposable {
  /** Adds no more. What it has recorded stays. */
  stop(): void;
}

export interface KeyContents {
  readonly db: number;
  readonly key: string;
  /** As TYPE gives it. */
  readonly type: string;
  /** A string, an array or a plain object, according to the type. */
  readonly value: unknown;
  /** In seconds, as TTL gives it, or null for a key that does not expire. */
  readonly ttl: number | null;
}

/** Both are read as UTF-8. */
export type MessageListener = (message: string, channel: string) => void;

export interface Subscription extends Disposable {
  /** Resolves once it has ended: by `unsubscribe`, by CLIENT KILL, or with its server. */
  readonly closed: Promise<void>;
  /** The listener is not called again. */
  unsubscribe(): void;
}

export interface ServerFile {
  /** From `dir` on, as in 'dump.rdb' or 'appendonlydir/appendonly.aof.manifest'. */
  readonly name: string;
  readonly sizeBytes: number;
  /** What it holds by the time of the call. */
  read(): Promise<Uint8Array>;
}

export interface UiOptions {
  /** By default, or if 0, a free one. */
  readonly port?: number;
  /** Refuses every command that could change the server. */
  readonly readOnly?: boolean;
}

// biome-ignore lint/suspicious/noExplicitAny: ioredis wants a class with private members, which no other type matches.
type IoredisConnector = any;

export interface IoredisOptions {
  readonly Connector: new (options: unknown) => IoredisConnector;
}

export interface EmbeddedServer extends AsyncDisposable {
  /** 0 with `listen: false`. */
  readonly port: number;
  /** For any client, as in `redis://127.0.0.1:6379`. With `listen: false` there is none, and reading it throws. */
  readonly url: string;
  /** For Upstash's clients, as in `http://127.0.0.1:8079`, if REST is on. */
  readonly restUrl: string | undefined;
  readonly restToken: string | undefined;
  /** For `new Redis(server.ioredisOptions)`, which then uses no socket. */
  readonly ioredisOptions: IoredisOptions;
  readonly clock: ServerClock;
  readonly faults: Faults;
  /** Resolves once the server has closed for any reason, to the error that stopped it if one did. */
  readonly closed: Promise<Error | undefined>;
  /** Runs a command without a socket or a password. Strings are UTF-8, and an error reply rejects. `Reply` is not checked. */
  call<Reply = ReplyValue>(...command: CommandPart[]): Promise<Reply>;
  /** Like `call`, but gives bulk strings as bytes. */
  callBuffer<Reply = ReplyValue<Buffer>>(...command: CommandPart[]): Promise<Reply>;
  /** Opens a client's connection inside this process: RESP goes in and comes out. */
  connect(): Duplex;
  /** Calls the listener with each message to these channels. It resolves once they are subscribed to. */
  subscribe(channels: string | readonly string[], listener: MessageListener): Promise<Subscription>;
  /** Like `subscribe`, for the channels that match these globs. */
  psubscribe(patterns: string | readonly string[], listener: MessageListener): Promise<Subscription>;
  /** The files in `dir` and in its folders, sorted by name. Without a `dir` there are none. */
  files(): Promise<ServerFile[]>;
  /** Returns an array that fills with the commands that clients send from now on. */
  record(): Recording;
  /** Every key as plain data, sorted by database and name, for comparing or for a snapshot. */
  contents(): KeyContents[];
  /** Writes a dump of one moment to a file, while the server goes on serving. It needs no `dir`. */
  backup(path: string): Promise<void>;
  /** Serves the web interface on loopback until the server closes, and resolves to its secret address. */
  openUi(options?: UiOptions): Promise<string>;
  checkpoint(): Promise<Checkpoint>;
  /** Goes back to a checkpoint of this server, and clears the faults. Clients stay connected. */
  restore(checkpoint: Checkpoint): Promise<void>;
  /** Like `restore`, to no data and the settings and clock that the server started with. */
  reset(): Promise<void>;
  /** Shuts down and disconnects all clients. Rejects, closed all the same, if something could not be saved. */
  close(): Promise<void>;
}

/** A server that was started with `rest: true`. */
export interface RestServer extends EmbeddedServer {
  readonly restUrl: string;
  readonly restToken: string;
}
