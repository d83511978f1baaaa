import { Signal } from '../../../src/keyspace/signal.ts';
import type { Topology } from '../../../src/testing/api.ts';
import type { Node } from '../../../src/testing/node.ts';
import { type Action, type Cast, named } from '../../scripts/command-runner.ts';

export interface NamedNode {
  readonly name: string;
  readonly node: Node;
  /** What its peers' logs call it. */
  readonly id?: string;
}

export interface NodeView {
  readonly name: string;
  readonly port: number;
  readonly role: Node['role'];
  readonly isCut: boolean;
  /** The master that a replica follows, or that a sentinel names. */
  readonly master: string | undefined;
  readonly isLinked: boolean;
  readonly keys: readonly string[];
}

/** Long enough for a reader to follow a failover. */
export const SUSPICION_MS = 1500;
const SETTLE_MS = 20_000;
const MAX_KEYS = 20;

/** The nodes of a topology, with names for scripts and pictures. */
export class NamedNodes {
  readonly all: readonly NamedNode[];
  /** With the line of a script that is about to crash, restart, cut off or heal nodes. */
  readonly upset = new Signal<string>();
  readonly #topology: Topology;

  constructor(topology: Topology, all: readonly NamedNode[]) {
    this.#topology = topology;
    this.all = all;
  }

  /** `groups` gives the nodes that a script can mean by some further names. */
  cast(groups: Readonly<Record<string, () => readonly unknown[]>> = {}): Cast {
    const nodeNamed = (name: string): Node => named(this.all, name).node;
    const upsetting =
      (verb: string, action: Action): Action =>
      (...names) => {
        this.upset.emit([`!${verb}`, ...names].join(' '));
        return action(...names);
      };
    return {
      recipients: (target = '') => {
        const group = Object.hasOwn(groups, target) ? groups[target]() : undefined;
        const chosen = group ? this.all.filter(({ node }) => group.includes(node)) : [named(this.all, target)];
        return chosen.map(({ name, node }) => ({ name, server: node.server }));
      },
      actions: {
        crash: upsetting('crash', (name) => nodeNamed(name).crash()),
        restart: upsetting('restart', (name) => nodeNamed(name).restart()),
        cut: upsetting('cut', (name, ...companions) => nodeNamed(name).partition(...companions.map(nodeNamed))),
        heal: upsetting('heal', () => this.#topology.heal()),
        settle: () => this.#topology.settled(SETTLE_MS),
      },
      variables: new Map(
        this.all.flatMap(({ name, node, id = '' }) => [
          [`${name}.id`, id],
          [`${name}.port`, String(node.port)],
        ]),
      ),
    };
  }

  nameOn(port: number | string | undefined): string | undefined {
    return this.all.find(({ node }) => node.port === Number(port))?.name;
  }

  /** Puts names in place of the IDs and addresses in a line of a log. */
  withNames(text: string): string {
    return text
      .replace(/([0-9a-f]{40})( \(\))?/g, (whole, id) => this.all.find((each) => each.id === id)?.name ?? whole)
      .replace(/(?:127\.0\.0\.1:\d+ )?127\.0\.0\.1[ :](\d+)/g, (whole, port) => this.nameOn(port) ?? whole);
  }

  viewOf({ name, node }: NamedNode): NodeView {
    const { port, role } = node;
    const info = role === 'down' ? '' : node.info(role === 'sentinel' ? 'sentinel' : 'replication');
    const hasData = role === 'master' || role === 'replica';
    return {
      name,
      port,
      role,
      isCut: node.side !== undefined,
      master: this.nameOn(/(?:master_port|address=.*):(\d+)/.exec(info)?.[1]),
      isLinked: info.includes('master_link_status:up'),
      keys: hasData
        ? node.server
            .contents()
            .slice(0, MAX_KEYS)
            .map(({ key }) => key)
        : [],
    };
  }
}
