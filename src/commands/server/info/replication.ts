import type { Feature } from '../../../engine/engine.ts';

/** A server that neither has replicas nor is one. */
export const replicationSection: Feature = {
  install({ info }) {
    info.add('Replication', () => ({
      role: 'master',
      connected_slaves: 0,
      master_failover_state: 'no-failover',
      master_repl_offset: 0,
      second_repl_offset: -1,
      repl_backlog_active: 0,
    }));
  },
};
