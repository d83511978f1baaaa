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
  /** Since the latest crash, restart, cut or healing. */
  readonly afterMs: number;
  /** The nodes that logged it, one after the other. */
  readonly who: readonly string[];
  readonly subject: string;
  readonly logLine: string;
}

const LOG_LINE = /^(\d+) .*? [.*#-] (.*)$/;
const MAX_MILESTONES = 40;

export class Milestones {
  readonly list: Milestone[] = [];
  #nodes: NamedNodes | undefined;

  /** Lines before this are those of the set-up, and are left out. */
  follow(nodes: NamedNodes): void {
    this.#nodes = nodes;
  }

  readonly log = (line: string): void => {
    const [, port, message] = LOG_LINE.exec(line) ?? [];
    const name = this.#nodes?.nameOn(port);
    if (!this.#nodes || !name) return;
    const logLine = this.#nodes.withNames(message);
    for (const [kind, pattern] of Object.entries(PATTERNS) as [Milestone['kind'], RegExp][]) {
      const match = pattern.exec(logLine);
      if (match)
        this.#add({
          kind,
          afterMs: performance.now() - this.#nodes.upsetAtMs,
          who: [name],
          subject: match[1] ?? '',
          logLine,
        });
    }
  };

  #add(milestone: Milestone): void {
    const { list } = this;
    const last = list.at(-1);
    if (last?.logLine === milestone.logLine) list[list.length - 1] = { ...last, who: [...last.who, ...milestone.who] };
    else if (list.push(milestone) > MAX_MILESTONES) list.shift();
  }
}
