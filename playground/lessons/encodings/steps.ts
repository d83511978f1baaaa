import type { Step } from '../lesson.ts';

export const steps: readonly Step[] = [
  {
    stage: 'layouts',
    script: `SADD tags 30 10 20
OBJECT ENCODING tags
MEMORY USAGE tags`,
    sources: ['src/structures/packs/intset.ts'],
  },
  {
    script: `SADD tags tea
SADD tags milk
OBJECT ENCODING tags`,
    sources: ['src/structures/packs/lean-pack.ts', 'src/structures/packs/listpack-element.ts'],
  },
  {
    script: `CONFIG SET set-max-listpack-entries 12
7 SADD tags a$n
OBJECT ENCODING tags
!wait 1
9 SADD tags b$n
OBJECT ENCODING tags`,
    sources: ['src/values/set/set-value.ts', 'src/structures/hash-table/hash-table.ts'],
  },
  {
    script: `7 SREM tags a$n
9 SREM tags b$n
OBJECT ENCODING tags
SUNIONSTORE tags:rebuilt tags
OBJECT ENCODING tags:rebuilt`,
    sources: ['src/values/set/set-value.ts', 'src/commands/sets/algebra.ts'],
  },
  {
    stage: 'layouts',
    script: `HSET user name Ada born 1815
ZADD board 20 bob 10 ada
CONFIG SET list-max-listpack-size 4
10 RPUSH queue job$n`,
    sources: ['src/values/hash/hash.ts', 'src/values/sorted-set/sorted-set-value.ts', 'src/values/list/list-value.ts'],
  },
];
