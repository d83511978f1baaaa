import { BYTE_ORDER_MARK } from '../../engine/config/config-text.ts';
import { quote, splitWords } from '../../protocol/words.ts';

export interface AofPart {
  readonly name: string;
  readonly sequence: number;
}

/** Which files make up the AOF: a base, then the incremental files in order. */
export interface Manifest {
  readonly base: AofPart | undefined;
  readonly increments: readonly AofPart[];
  /** Replaced by a rewrite and waiting to be deleted. */
  readonly history: readonly AofPart[];
}

export const EMPTY_MANIFEST: Manifest = { base: undefined, increments: [], history: [] };

const MAX_LINE_CHARS = 1024;
const BAD_FORMAT = 'Invalid AOF manifest file format';

/** The files to load, in order. */
export function partsOf({ base, increments }: Manifest): AofPart[] {
  return base ? [base, ...increments] : [...increments];
}

/** Throws an Error that names the line and the cause. */
export function parseManifest(text: string): Manifest {
  const parts: Record<string, AofPart[] | undefined> = { b: [], i: [], h: [] };
  const { b: bases = [], i: increments = [], h: history = [] } = parts;
  const lines = (text.startsWith(BYTE_ORDER_MARK) ? text.slice(BYTE_ORDER_MARK.length) : text).trimEnd().split('\n');
  for (const [index, line] of lines.entries()) {
    if (line.startsWith('#') || (lines.length === 1 && line === '')) continue;
    const fail = (cause: string): never => {
      throw new Error(`${cause}, at line ${index + 1}`);
    };
    if (line.length > MAX_LINE_CHARS) fail('The AOF manifest file contains too long line');
    const { type, ...part } = parseLine(line) ?? fail(BAD_FORMAT);
    if (/[/\\]/.test(part.name)) fail("File can't be a path, just a filename");
    if (type === 'b' && bases.length > 0) fail('Found duplicate base file information');
    if (type === 'i' && part.sequence <= (increments.at(-1)?.sequence ?? 0))
      fail('Found a non-monotonic sequence number');
    (parts[type] ?? fail('Unknown AOF file type')).push(part);
  }
  if (bases.length + increments.length === 0) throw new Error('Found an empty AOF manifest');
  return { base: bases[0], increments, history };
}

/** A line is pairs of keys and values. Unknown keys are for later versions. */
function parseLine(line: string): (AofPart & { type: string }) | undefined {
  const words = splitWords(line) ?? [];
  const fields = new Map<string, string>();
  for (let at = 0; at < words.length; at += 2) fields.set(words[at].toLowerCase(), words[at + 1]);
  const [name, sequence = '', type] = ['file', 'seq', 'type'].map((key) => fields.get(key));
  if (words.length % 2 !== 0 || !name || !type || !/^[1-9]\d{0,14}$/.test(sequence)) return undefined;
  return { name, sequence: Number(sequence), type: type[0] };
}

export function formatManifest({ base, increments, history }: Manifest): string {
  const linesOf = (parts: readonly AofPart[], type: string): string[] =>
    parts.map(({ name, sequence }) => {
      const word = /[^!-~]|["'\\]/.test(name) ? quote(name) : name;
      return `file ${word} seq ${sequence} type ${type}\n`;
    });
  return [...linesOf(base ? [base] : [], 'b'), ...linesOf(history, 'h'), ...linesOf(increments, 'i')].join('');
}
