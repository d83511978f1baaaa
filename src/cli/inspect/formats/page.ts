import type { Report } from '../../../remote/analysis/report.ts';
import * as say from '../../../remote/analysis/wording.ts';
import { html, type Markup } from './markup.ts';
import { PAGE_STYLE } from './page-style.ts';

const MAX_AXIS_LABELS = 8;

/** The report as one page that has no script and loads nothing. */
export function formatPage(report: Report): string {
  const { source, takenAt, keys, databases } = report;
  return html`<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>${source} · respite inspect</title>
${PAGE_STYLE}
</head>
<body>
<h1>${source}</h1>
<p class="note">The keyspace at ${say.timeText(takenAt)}. Memory is ${say.memoryNote(report)}.</p>
${report.notes.map((note) => html`<p class="note">${note}</p>`)}
${totals(report)}
${avalanches(report)}
<section><h2>When keys expire</h2><p class="note">${say.expiryNote(report)}</p>${expiryChart(report)}</section>
<section><h2>Big keys</h2><p class="note">${say.bigKeysNote(report)}</p>${bigKeyTable(report)}</section>
<div class="pair">
${keys > 0 && usageSection(report, 'type', say.typeRows(report))}
${report.nodes.length > 0 && usageSection(report, 'node', say.nodeRows(report))}
${databases.length > 1 && usageSection(report, 'database', say.databaseRows(report))}
</div>
${keys > 0 && usageSection(report, 'prefix', say.prefixRows(report), say.prefixesNote(report))}
</body>
</html>
`.source;
}

function totals({ keys, memoryBytes, bigKeys, expiry }: Report): Markup {
  const figures = Object.entries({
    Keys: say.numberText(keys),
    Memory: say.bytesText(memoryBytes),
    'Big keys': say.numberText(bigKeys.count),
    'Keys that expire': say.shareText(expiry.keys, keys),
  });
  return html`<dl>${figures.map(([title, figure]) => html`<div><dt>${title}</dt><dd>${figure}</dd></div>`)}</dl>`;
}

function avalanches(report: Report): Markup | false {
  const lines = report.expiry.avalanches.map((period) => html`<p>${say.avalancheText(report, period)}</p>`);
  return (
    lines.length > 0 &&
    html`<section class="alarm"><h2>An expiry avalanche is coming</h2>${lines}<p class="note">${say.AVALANCHE_ADVICE}</p></section>`
  );
}

function expiryChart({ expiry: { histogram, later } }: Report): Markup | false {
  if (histogram.length === 0) return false;
  const labelStep = Math.ceil(histogram.length / MAX_AXIS_LABELS);
  const bars = histogram.map((period, at) => ({
    keys: period.keys,
    title: say.periodText(period),
    kind: period.hasAvalanche ? 'avalanche' : '',
    // A label needs the room of the bars up to the next one.
    label: at % labelStep === 0 && at + labelStep / 2 <= histogram.length ? say.durationText(period.fromSeconds) : '',
  }));
  if (later > 0) bars.push({ keys: later, title: 'Later', kind: 'later', label: 'later' });
  const top = roundUp(Math.max(...bars.map(({ keys }) => keys)));
  const columns = bars.map(
    ({ keys, title, kind }) =>
      html`<div class="${kind}" title="${title}: ${say.countText(keys, 'key')}"><i style="height:max(${say.shareText(keys, top)},${Math.min(2, keys)}px)"></i></div>`,
  );
  return html`<div class="chart" role="img" aria-label="Keys by the time that they have left">
<div class="scale">${[top, top / 2, 0].map((keys) => html`<span>${say.numberText(keys)}</span>`)}</div>
<div class="bars">${columns}</div>
<div class="axis">${bars.map(({ label }) => html`<span>${label}</span>`)}</div>
</div>`;
}

/** A round number with a whole half, for the top of a scale. */
function roundUp(count: number): number {
  const step = Math.max(2, 10 ** Math.floor(Math.log10(count)));
  return Math.ceil(count / step) * step;
}

function bigKeyTable({ bigKeys: { largest } }: Report): Markup | false {
  const rows = largest.map((key) => ({
    name: key.name,
    share: say.shareText(key.memoryBytes, largest[0].memoryBytes),
    cells: [
      say.bytesText(key.memoryBytes),
      say.lengthText(key),
      key.type,
      key.db,
      key.expiresAt ? say.timeText(key.expiresAt) : 'never',
    ],
  }));
  return rows.length > 0 && barTable(['key', '', 'memory', 'length', 'type', 'db', 'expires'], rows);
}

function usageSection(report: Report, group: string, usages: say.UsageRow[], note = ''): Markup {
  const rows = usages.map(({ label, keys, memoryBytes }) => {
    const share = say.shareText(memoryBytes, report.memoryBytes);
    return { name: label, share, cells: [say.bytesText(memoryBytes), share, say.numberText(keys)] };
  });
  const table = barTable([group, '', 'memory', 'share', 'keys'], rows);
  return html`<section><h2>Memory by ${group}</h2>${note !== '' && html`<p class="note">${note}</p>`}${table}</section>`;
}

function barTable(titles: string[], rows: { name: string; share: string; cells: (string | number)[] }[]): Markup {
  const lines = rows.map(
    ({ name, share, cells }) =>
      html`<tr><td>${name}</td><td class="meter"><div><i style="width:${share}"></i></div></td>${cells.map((cell) => html`<td>${cell}</td>`)}</tr>\n`,
  );
  return html`<table><tr>${titles.map((title) => html`<th>${title}</th>`)}</tr>\n${lines}</table>`;
}
