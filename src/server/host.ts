// What a server needs of the place where it runs. `#host/…` is `node/`, which also serves Bun and Deno, or `browser/`.
import type { Config } from '../engine/config/config.ts';
import type { Engine } from '../engine/engine.ts';
import type { Dialer, HeapGauge, Services } from '../engine/host.ts';
import type { Programs } from '../engine/programs.ts';
import type { Disk } from '../persistence/disk.ts';
import type { EventLoop } from '../platform/event-loop.ts';
import type { PageSource } from '../structures/arena/pages.ts';
import type { OpenPort } from './network.ts';

/** The ports of one server, kept in step with its settings. */
export interface HostNetwork {
  /** The kinds of connection that can be made now. */
  readonly kinds: string[];
  readonly openPorts: OpenPort[];
  /** With `picksPort`, a `port` of 0 stands for a free one instead of none, and likewise for `rest-port`. */
  listen(picksPort: boolean, picksRestPort?: boolean): Promise<void>;
  /** Refuses new connections at once. */
  stopListening(): Promise<void>;
  close(): Promise<void>;
}

/** One server's host. The features are made with it, and then the `Server` is handed it. */
export interface Host extends Services {
  readonly dialer: Dialer & { close(): void };
  readonly programs: Programs;
  readonly pages: PageSource;
  readonly heapGauge: HeapGauge;
  /** Whether its ports are real ones, which a client can reach by a URL. */
  readonly hasSockets: boolean;
  /** For a server that keeps its data in this directory. */
  openDisk(directory: string): Promise<Disk>;
  /** For files outside that directory, such as a backup. A browser has none. */
  createDisk?(): Disk;
  /** Called once, before the engine is assembled. */
  start(loop: EventLoop, config: Config): void;
  createNetwork(engine: Engine, loop: EventLoop): HostNetwork;
  /** Where a write to the disk takes a while to outlive the process: what replies must wait for, if anything. */
  pendingWrites?(): Promise<void> | undefined;
  /** Gives up what `openDisk` has taken. Rejects if something could not be saved. */
  close?(): Promise<void>;
}

/** Files as configuration and the log use them. A failure throws an Error whose message names only the cause. */
export interface HostFiles {
  requireDirectory(path: string): void;
  /** With its parents. Does nothing if it exists. */
  makeDirectory(path: string): void;
  /** The paths that a shell pattern matches, sorted. One without wildcards stands for itself. */
  expand(directory: string, pattern: string): string[];
  /** As latin1. */
  read(path: string): string;
  /** As UTF-8. The file is made if need be. */
  append(path: string, text: string): void;
  /** The names of what a directory holds, each with its size if it is a file. */
  list(directory: string): { readonly name: string; readonly sizeBytes: number | undefined }[];
  readBytes(path: string): Promise<Uint8Array>;
}
