import type { Step } from '../lesson.ts';

export const steps: readonly Step[] = [
  {
    stage: 'aof',
    script: `SET session ada EX 3600
3 INCR visits
GET visits
SADD raffle ada bob eve
SPOP raffle`,
    sources: ['src/persistence/aof/appender.ts', 'src/engine/effects/effects.ts'],
  },
  {
    script: `!crash
!wait 2
!restart
GET visits
SMEMBERS raffle`,
    sources: ['src/persistence/aof/aof-loader.ts', 'src/persistence/aof/replay.ts'],
  },
  {
    script: `200 INCR visits
!wait 1
BGREWRITEAOF
!settle
INCR visits`,
    sources: ['src/persistence/aof/rewriter.ts', 'src/persistence/aof/manifest.ts'],
  },
  {
    stage: 'snapshots',
    script: `3 INCR visits
BGSAVE
!settle
5 INCR visits
!crash
!wait 1
!restart
GET visits`,
    sources: ['src/keyspace/snapshot/snapshot.ts', 'src/persistence/saver.ts'],
  },
];
