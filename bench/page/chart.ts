import type { Figures } from '../case.ts';
import { peersIn, type Results, ratio } from '../results.ts';
import { selects } from '../selection.ts';

interface Panel {
  title: string;
  selector: string;
  figure: keyof Figures;
}

const COLUMNS: Panel[][] = [
  [
    { title: 'CPU for each operation, 16 to a pipeline', selector: '@pipelined', figure: 'cpuNsPerOp' },
    { title: "The same, in a server's first 3 million commands", selector: '@fresh', figure: 'cpuNsPerOp' },
  ],
  [{ title: 'Resident memory above idle', selector: '@memory', figure: 'residentMb' }],
];

// In pixels.
const COLUMN_WIDTH = 440;
const BAR_START = 190;
const UNIT_LENGTH = 120;
const ROW_HEIGHT = 18;
const BAR_HEIGHT = 12;
/** A longer bar is cut here. Its figure tells the rest. */
const LONGEST_RATIO = 1.7;

// An image cannot know the colour of the page around it, so each of these shows on white and on black.
const INK = '#768390';
const AHEAD = '#2f81d6';
const BEHIND = '#d9730d';

/** Ratios as bars, against a line where respite equals the best peer. */
export function drawChart(results: Results): string {
  const shapes = [
    text(0, 0, `respite ÷ the better of ${peersIn(results).join(' and ')}, which is the line. Shorter is better.`),
  ];
  const heights = COLUMNS.map((panels, column) => {
    let top = 2 * ROW_HEIGHT;
    for (const { title, selector, figure } of panels) {
      const bars = Object.entries(results).flatMap(([name, result]): Bar[] => {
        const value = ratio(result, figure);
        return value !== undefined && selects(selector, name) ? [{ name, value }] : [];
      });
      if (bars.length === 0) continue;
      shapes.push(`<g transform="translate(${column * COLUMN_WIDTH} ${top})">`, ...drawPanel(title, bars), '</g>');
      top += (bars.length + 2) * ROW_HEIGHT;
    }
    return top - ROW_HEIGHT / 2;
  });
  const [width, height] = [COLUMNS.length * COLUMN_WIDTH, Math.max(...heights)];
  return `<svg xmlns="http://www.w3.org/2000/svg" width="${width}" height="${height}" viewBox="0 0 ${width} ${height}" font-family="sans-serif" font-size="13" fill="${INK}">
<title>CPU and memory of respite as ratios to its peers</title>
${shapes.join('\n')}
</svg>
`;
}

interface Bar {
  name: string;
  value: number;
}

function drawPanel(title: string, bars: Bar[]): string[] {
  const rows = bars.flatMap(({ name, value }, index) => {
    const top = (index + 1) * ROW_HEIGHT;
    const length = Math.round(Math.min(Math.max(value, 0), LONGEST_RATIO) * UNIT_LENGTH);
    return [
      text(BAR_START - 8, top, name, ' text-anchor="end"'),
      rectangle(BAR_START, top + (ROW_HEIGHT - BAR_HEIGHT) / 2, length, BAR_HEIGHT, value <= 1 ? AHEAD : BEHIND),
      text(BAR_START + Math.max(length, UNIT_LENGTH) + 6, top, value.toFixed(2)),
    ];
  });
  const line = rectangle(BAR_START + UNIT_LENGTH - 1, ROW_HEIGHT, 2, bars.length * ROW_HEIGHT, INK);
  return [text(0, 0, title, ' font-weight="bold"'), ...rows, line];
}

function text(x: number, rowTop: number, words: string, attributes = ''): string {
  const escaped = words.replace(/[&<]/g, (sign) => `&#${sign.charCodeAt(0)};`);
  return `<text x="${x}" y="${rowTop + ROW_HEIGHT - 4}"${attributes}>${escaped}</text>`;
}

function rectangle(x: number, y: number, width: number, height: number, fill: string): string {
  return `<rect x="${x}" y="${y}" width="${width}" height="${height}" fill="${fill}"/>`;
}
