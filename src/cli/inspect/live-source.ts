import { addressOf } from '../../platform/endpoint.ts';
import { type Inspection, ONE_NODE, wholeCluster } from '../../remote/analysis/inspection.ts';
import type { KeyListener, KeySource } from '../../remote/analysis/key-source.ts';
import { walkKeys } from '../../remote/analysis/key-walk.ts';
import { isClusterNode, mastersAmong, membersOf } from '../../remote/cluster-members.ts';
import { targetOf } from '../remote/member-target.ts';
import { type Target, urlOf } from '../remote/target.ts';
import { visit } from '../remote/visit.ts';

export type LiveTarget = Target & {
  /** Undefined stands for all of them. */
  readonly db: number | undefined;
};

/** One running server. */
class LiveSource implements KeySource {
  readonly name: string;
  readonly memory = 'measured';
  readonly #target: LiveTarget;

  constructor(target: LiveTarget) {
    this.name = `${urlOf(target)}${target.db === undefined ? '' : `/${target.db}`}`;
    this.#target = target;
  }

  read(listener: KeyListener): Promise<void> {
    return visit(this.#target, (connection, onAnswer) => {
      const progress = (share: number): void => {
        listener.progress(share);
        onAnswer();
      };
      listener.takenAt(Date.now());
      return walkKeys(connection, { key: listener.key, progress }, { db: this.#target.db, nowMs: Date.now });
    });
  }
}

/** A server, or every master of the cluster that it is a node of. */
export function inspectionOfServer(target: LiveTarget, isOneNode: boolean): Promise<Inspection> {
  const source = new LiveSource(target);
  const alone = (...notes: string[]): Inspection => ({ name: source.name, parts: [{ source }], notes });
  return visit(target, async (connection) => {
    if (!(await isClusterNode(connection))) return alone();
    if (isOneNode) return alone(ONE_NODE);
    const members = await membersOf(connection).catch((error: Error) => error);
    if (members instanceof Error) return alone(`${ONE_NODE} ${members.message}`);
    const masters = mastersAmong(members).map((master) => ({ ...target, ...targetOf(master, target) }));
    return wholeCluster(
      source.name,
      masters.map((master) => ({ node: addressOf(master.endpoint), source: new LiveSource(master) })),
    );
  });
}
