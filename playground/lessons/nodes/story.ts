import type { NamedNodes } from './named-nodes.ts';

/** The lines of the servers' logs that mark a failover's progress. Each captures the node that it is about. */
const PATTERNS = {
  suspects: /^\+sdown master \S+ (\w+)/,
  agrees: /^\+odown master \S+ (\w+)/,
  votes: /^(?:\+vote-for-leader|Failover auth granted to) (\w+)/,
  leads: /^\+elected-leader master \S+ (\w+)/,
  promotes: /^\+promoted-slave slave (\w+)/,
  switches: /^\+switch-master \S+ \w+ (\w+)/,
  demotes: /^\+convert-to-slave slave (\w+)/,
  fails: /^Marking node (\w+) as failing/,
  stands: /^Starting a failover election for epoch (\d+)/,
  wins: /^Failover election won/,
  follows: /^Configuration change detected. Reconfiguring myself as a replica of (\w+)/,
  claims: /^New configEpoch set to (\d+)/,
};

export interface Milestone {
  readonly kind: keyof typeof PATTERNS;
  /** Since its episode began. */
  readonly afterMs: number;
  /** The nodes that logged it. */
  readonly who: string[];
  readonly subject: string;
  readonly logLine: string;
}

/** What followed a crash, a restart, a cut or a healing. */
export interface Episode {
  /** As the script said it. Undefined before the first. */
  readonly action: string | undefined;
  readonly milestones: Milestone[];
}

const LOG_LINE = /^(\d+) .*? [.*#-] (.*?)(?: #quorum.*| @ .*)?$/;
const MAX_MILESTONES = 24;

export class Story {
  readonly episodes: Episode[] = [{ action: undefined, milestones: [] }];
  #nodes: NamedNodes | undefined;
  #beganAtMs = performance.now();

  /** Lines before this are those of the set-up, and are left out. */
  follow(nodes: NamedNodes): void {
    this.#nodes = nodes;
    nodes.upset.listen((action) => {
      this.episodes.push({ action, milestones: [] });
      this.#beganAtMs = performance.now();
    });
  }

  readonly log = (line: string): void => {
    const [, port, message] = LOG_LINE.exec(line) ?? [];
    const name = this.#nodes?.nameOn(port);
    if (!this.#nodes || !name) return;
    const logLine = this.#nodes.withNames(message);
    const { milestones } = this.episodes.at(-1) as Episode;
    const same = milestones.find((milestone) => milestone.logLine === logLine);
    if (same) return void (same.who.includes(name) || same.who.push(name));
    for (const [kind, pattern] of Object.entries(PATTERNS) as [Milestone['kind'], RegExp][]) {
      const [matched, subject = ''] = pattern.exec(logLine) ?? [];
      if (matched && milestones.length < MAX_MILESTONES)
        milestones.push({ kind, afterMs: performance.now() - this.#beganAtMs, who: [name], subject, logLine });
    }
  };
}
