import type { Step } from '../lesson.ts';

export const steps: readonly Step[] = [
  {
    stage: 'sentinel',
    script: `A> SET cart books
A> WAIT 2 5000
!crash A
!settle
S1> SENTINEL GET-MASTER-ADDR-BY-NAME mymaster
master> GET cart`,
    sources: [
      'src/sentinel/failover/failover.ts',
      'src/sentinel/failover/ballot.ts',
      'src/sentinel/failover/replica-choice.ts',
    ],
  },
  {
    script: `master> SET news today
!restart A
!settle
A> GET news`,
    sources: ['src/sentinel/failover/strays.ts'],
  },
  {
    stage: 'cluster',
    script: `A> CLUSTER KEYSLOT tea
A> SET tea green
A> CLUSTER KEYSLOT bob
A> SET bob 42
B> SET bob 42`,
    sources: ['src/cluster/routing/router.ts', 'src/protocol/slots.ts'],
  },
  {
    script: `A> WAIT 1 5000
!crash A
!settle
A2> GET tea
!restart A
!settle`,
    sources: ['src/cluster/bus/failure-detector.ts', 'src/cluster/bus/election.ts', 'src/cluster/bus/voting.ts'],
  },
  {
    stage: 'cluster',
    script: `B> MSET {bob}:cart 2 {bob}:name Bob
C> CLUSTER SETSLOT 8955 IMPORTING $B.id
B> CLUSTER SETSLOT 8955 MIGRATING $C.id
B> MIGRATE 127.0.0.1 $C.port {bob}:cart 0 5000
B> GET {bob}:cart
!wait 2
B> MIGRATE 127.0.0.1 $C.port {bob}:name 0 5000
C> CLUSTER SETSLOT 8955 NODE $C.id
B> CLUSTER SETSLOT 8955 NODE $C.id
B> GET {bob}:cart`,
    sources: ['src/cluster/commands/setslot.ts', 'src/commands/dump/migrate.ts'],
  },
];
