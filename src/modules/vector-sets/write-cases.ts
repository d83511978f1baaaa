const LARGE = 'x'.repeat(600_000);
/** 65,536 floats. */
const LONG_VECTOR = 'AAAA'.repeat(65_536);
const PAIR = ['VADD k VALUES 2 1 0 a', 'VADD k VALUES 2 1 1 b SETATTR {}'];

/** For the test of refused memory: commands that set a server up, and last the write. */
export const writeCases = [
  [`VADD k REDUCE 8 FP32 ${LONG_VECTOR} a`],
  [
    `VADD k FP32 ${LONG_VECTOR} a NOQUANT M 4096`,
    `VADD k FP32 ${LONG_VECTOR} ${LARGE} NOQUANT M 4096 SETATTR ${LARGE}`,
  ],
  [...PAIR, `VADD k VALUES 2 0 1 b SETATTR ${LARGE}`],
  [...PAIR, `VSETATTR k b ${LARGE}`],
  [...PAIR, 'VREM k a'],
];
