import type { LatencyHistory, LatencyMonitor } from '../../../engine/reporting/latency-monitor.ts';

const GRAPH_COLUMNS = 80;
const GRAPH_ROWS = 4;
/** The top of a bar, from the lowest third of a row to a full one. */
const BAR_TOPS = '_o#';
const AGE_UNITS = [
  ['d', 86_400],
  ['h', 3600],
  ['m', 60],
  ['s', 1],
] as const;

const ADVICE = new Map([
  ['command', 'SLOWLOG GET names the slow commands. Prefer SCAN and its kin to reading a big key or keyspace whole.'],
  ['fast-command', 'These commands do little work, so the process was probably kept from the CPU, or is swapping.'],
  ['expire-cycle', 'Many keys expire at the same moment. Spread their TTLs.'],
]);

/** A bar for each spike, oldest first, with its age written downwards beneath it. */
export function drawGraph(event: string, { samples, maxMs }: LatencyHistory, nowSeconds: number): string {
  const durations = samples.map((sample) => sample.durationMs);
  const [low, high] = [Math.min(...durations), Math.max(...durations)];
  const steps = GRAPH_ROWS * BAR_TOPS.length;
  const columns = samples.map(({ durationMs, unixSeconds }) => {
    const level = Math.min(steps - 1, Math.floor(((durationMs - low) * steps) / Math.max(1, high - low)));
    const bar = BAR_TOPS[level % BAR_TOPS.length] + '|'.repeat(Math.floor(level / BAR_TOPS.length));
    return `${bar.padStart(GRAPH_ROWS)} ${formatAge(nowSeconds - unixSeconds)}`;
  });
  const lines = [`${event} - high ${high} ms, low ${low} ms (all time high ${maxMs} ms)`, '-'.repeat(GRAPH_COLUMNS)];
  for (let start = 0; start < columns.length; start += GRAPH_COLUMNS) {
    const part = columns.slice(start, start + GRAPH_COLUMNS);
    const height = Math.max(...part.map((column) => column.length));
    for (let row = 0; row < height; row++) lines.push(part.map((column) => column[row] ?? ' ').join(''));
  }
  return `${lines.join('\n')}\n`;
}

function formatAge(seconds: number): string {
  const [unit, length] = AGE_UNITS.find(([, length]) => seconds >= length) ?? ['s', 1];
  return `${Math.floor(seconds / length)}${unit}`;
}

export function diagnoseLatency({ events, thresholdMs }: LatencyMonitor): string {
  if (events.size === 0 && thresholdMs === 0)
    return 'Latency monitoring is disabled. Turn it on with CONFIG SET latency-monitor-threshold <milliseconds>.\n';
  if (events.size === 0) return `Nothing has taken ${thresholdMs} ms or longer.\n`;
  const findings = [...events].map(([event, { samples, maxMs }], index) => {
    const meanMs = Math.round(samples.reduce((sum, sample) => sum + sample.durationMs, 0) / samples.length);
    const advice = ADVICE.has(event) ? `   ${ADVICE.get(event)}\n` : '';
    return `${index + 1}. ${event}: ${samples.length} latency spikes (average ${meanMs}ms, worst ever ${maxMs}ms).\n${advice}`;
  });
  return `These kinds of work have kept clients waiting:\n\n${findings.join('\n')}`;
}
