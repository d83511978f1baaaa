import { command } from '../../engine/dispatch/command.ts';
import type { Feature } from '../../engine/engine.ts';
import { REDIS_VERSION } from '../../engine/version.ts';
import { parseInt64 } from '../../protocol/integer.ts';
import type { Random } from '../../structures/random.ts';

const DEFAULT_COLUMNS = 64;
const DEFAULT_ROWS = 12;
const MAX_SIDE = 200;
/** From rough water to calm. */
const WATER = '^~-. ';

/** A sea that is stormy on the left and comes to rest on the right, different each time. */
function drawSea(columns: number, rows: number, random: Random): string {
  const drawRow = (): string => {
    const phase = random.below(columns);
    const cells = Array.from({ length: columns }, (_, column) => {
      const storm = 1 - column / columns;
      const swell = (1 + Math.sin((column + phase) / 3)) / 2;
      return WATER[Math.min(WATER.length - 1, Math.floor((1 - storm * swell) * WATER.length))];
    });
    return `${cells.join('').trimEnd()}\n`;
  };
  return Array.from({ length: rows }, drawRow).join('');
}

const lolwutCommand = command({
  name: 'lolwut',
  summary: "Draw a picture, and tell the server's version.",
  syntax: '[VERSION version] [columns [rows]]',
  since: '5.0.0',
  arity: -1,
  flags: ['readonly', 'fast'],
  run({ args, random, reply }) {
    const hasVersion = args.count >= 3 && args.is(1, 'version');
    // There is one picture for all versions, but the number must be one.
    if (hasVersion) args.integer(2);
    const [columns, rows] = [DEFAULT_COLUMNS, DEFAULT_ROWS].map((fallback, offset) => {
      const index = (hasVersion ? 3 : 1) + offset;
      // Redis 7 ignores arguments that it has no use for.
      const side = index < args.count ? parseInt64(args.at(index)) : undefined;
      return side === undefined ? fallback : Math.max(1, Math.min(MAX_SIDE, Number(side)));
    });
    reply.verbatim(`${drawSea(columns, rows, random)}\nAfter the storm, a respite. Redis ver. ${REDIS_VERSION}\n`);
  },
});

export const lolwut: Feature = {
  install: ({ commands }) => commands.add('server', [lolwutCommand]),
};
