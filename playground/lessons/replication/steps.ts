import type { Step } from '../lesson.ts';

const REQUIRE_A_REPLICA = `all> CONFIG SET min-replicas-to-write 1
all> CONFIG SET min-replicas-max-lag 2`;

export const steps: readonly Step[] = [
  {
    stage: 'sentinel',
    script: `A> SET order:1 paid
A> WAIT 2 5000
B> GET order:1
B> SET order:2 paid`,
    sources: ['src/replication/master/producer.ts', 'src/replication/backlog.ts'],
  },
  {
    script: `!cut A
A> SET order:2 paid
!settle
A> SET order:3 paid
master> SET order:4 paid`,
    sources: ['src/testing/partitions.ts', 'src/sentinel/failover/failover.ts'],
  },
  {
    script: `!heal
!settle
A> MGET order:1 order:2 order:3 order:4`,
    sources: ['src/sentinel/failover/strays.ts', 'src/replication/master/sync-commands.ts'],
  },
  {
    stage: 'sentinel',
    script: `${REQUIRE_A_REPLICA}
!cut A
!wait 3.5
A> SET order:2 paid
!settle
master> SET order:2 paid
!heal
!settle`,
    sources: ['src/replication/master/min-replicas.ts'],
  },
  {
    stage: 'sentinel',
    script: `${REQUIRE_A_REPLICA}
!cut A
A> SET order:2 paid
A> WAIT 1 500
!settle
!heal
!settle`,
    sources: ['src/replication/master/waits.ts'],
  },
];
