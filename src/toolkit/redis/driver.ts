export type Word = string | Buffer;

/** Sends a command, whose name is in lower case, to one server. */
export type SendToNode = (command: Word[]) => Promise<unknown>;

/** What differs between the clients. Bulk replies are strings. */
export interface Driver {
  readonly isCluster: boolean;
  /** What the client is set to put before every key. */
  readonly keyPrefix: string;
  /** Gives a key the form that `send` needs for it to end up with the prefix. */
  key(name: Word): Word;
  /** Sends a command to the master that has the key. */
  send(key: Word, command: Word[]): Promise<unknown>;
  /** GET by the client's quickest way. It takes the key's own name. */
  get(name: string): Promise<unknown>;
  masters(): Promise<SendToNode[]>;
  /**
   * Calls `wake` on each message on the channel, and once it has begun to listen, over a connection of its own.
   * Messages can be missed. The returned function ends the connection.
   */
  listen(channel: string, wake: () => void): () => void;
}
