import type { Step } from '../lesson.ts';

const COUNT_HOT = 'EXISTS hot:1 hot:2 hot:3 hot:4';

export const steps: readonly Step[] = [
  {
    stage: 'expiry',
    script: `SET code 4711 EX 10
SET session ada EX 60
SET user Ada
!advance 15
GET code
TTL session`,
    sources: ['src/commands/keys/ttl.ts', 'src/structures/expiry/ttl-index.ts'],
  },
  {
    script: `DEBUG SET-ACTIVE-EXPIRE 0
4 SET otp:$n secret EX 10
!advance 20
DBSIZE
GET otp:1
DBSIZE`,
    sources: ['src/keyspace/database.ts', 'src/keyspace/active-expiry.ts'],
  },
  {
    stage: 'eviction',
    script: `4 SET hot:$n $page
100 TOUCH hot:1 hot:2 hot:3 hot:4
!advance 10
6 SET item:$n $page
!advance 10`,
    sources: ['src/keyspace/access-clock.ts'],
  },
  {
    script: `14 SET scan:$n $page
${COUNT_HOT}`,
    sources: ['src/keyspace/eviction/victims.ts', 'src/engine/memory/key-eviction.ts'],
  },
  {
    script: `!advance 1200
!wait 1
16 SET today:$n $page
${COUNT_HOT}`,
    sources: ['src/keyspace/access-clock.ts'],
  },
];
