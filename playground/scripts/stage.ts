/** One line of what a script has said or been told. */
export interface TranscriptLine {
  readonly kind: 'command' | 'action' | 'reply' | 'error';
  readonly text: string;
  /** The server or process that it concerns, where there are several. */
  readonly who?: string;
}

export interface Audience {
  /** Whether somebody is watching the picture, and needs time to see each change. */
  readonly isWatching: boolean;
  print(line: TranscriptLine): void;
}

/** The servers that a lesson's scripts run on. */
export interface Stage<View = unknown> {
  /** Rejects at a line that it cannot carry out. An error reply is only a reply. */
  run(script: string, audience: Audience): Promise<void>;
  /** The servers' state as plain data, for the picture. Looking changes nothing, and may overlap a run. */
  look(): Promise<View>;
  close(): Promise<void>;
}
