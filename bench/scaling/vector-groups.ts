import type { Group } from './case.ts';

export const VECTOR_GROUPS: Group[] = [
  {
    name: 'vector sets',
    n: 2000,
    given: 'each VADD v VALUES 3 # 0.# 1000 e# NOQUANT EF 20 SETATTR 1',
    lines: {
      1: ['VCARD v; VDIM v; VINFO v; MEMORY USAGE v', 'VRANDMEMBER v; VRANDMEMBER v 5'],
      'log n': [
        'VISMEMBER v e#; VEMB v e#; VGETATTR v e#; VSETATTR v e# 1; VLINKS v e#; VRANGE v [e# + 10',
        'VREM v e#; VADD v VALUES 3 # 0.# 1000 e# NOQUANT EF 20 SETATTR 1',
        'VSIM v ELE e#; VSIM v ELE e# FILTER 1',
      ],
      n: ['VSIM v ELE e# TRUTH', 'VRANGE v - +', 'VRANDMEMBER v $n', 'VSIM v ELE e# FILTER 0 FILTER-EF 0', 'DUMP v'],
    },
  },
];
