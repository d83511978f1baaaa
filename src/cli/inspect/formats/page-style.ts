import { html } from './markup.ts';

export const PAGE_STYLE = html`<style>
:root {
  color-scheme: light dark;
  --page: #f5f6f8; --card: #fff; --ink: #1b2230; --faint: #626c7e; --line: #e3e6ec;
  --bar: #3b6fd4; --track: #edf0f6; --alarm: #cf3a2b; --alarm-page: #fdf0ee;
}
@media (prefers-color-scheme: dark) {
  :root {
    --page: #11151c; --card: #1a202a; --ink: #e6e9ef; --faint: #97a1b3; --line: #2b3341;
    --bar: #6b9bf7; --track: #242c39; --alarm: #ff7a6b; --alarm-page: #33201f;
  }
}
* { box-sizing: border-box; }
body { margin: 0 auto; padding: 32px 20px; max-width: 1120px; background: var(--page); color: var(--ink);
  font: 14px/1.5 system-ui, sans-serif; print-color-adjust: exact; }
h1 { margin: 0; font-size: 24px; overflow-wrap: anywhere; }
h2 { margin: 0 0 4px; font-size: 16px; }
p { margin: 0 0 8px; }
.note, th, dt, .axis, .scale { color: var(--faint); font-weight: normal; }
section, dl > div { background: var(--card); border: 1px solid var(--line); border-radius: 10px; padding: 16px 20px; }
section { margin-top: 16px; min-width: 0; overflow-x: auto; }
dl { display: grid; grid-template-columns: repeat(auto-fit, minmax(150px, 1fr)); gap: 16px; margin: 20px 0 0; }
dd { margin: 0; font-size: 26px; font-weight: 600; }
.alarm { background: var(--alarm-page); border-color: var(--alarm); }
.alarm h2 { color: var(--alarm); }
.alarm p:last-child { margin: 0; }
.pair { display: grid; grid-template-columns: repeat(auto-fit, minmax(min(100%, 440px), 1fr)); column-gap: 16px; }
table { width: 100%; border-collapse: collapse; font-variant-numeric: tabular-nums; }
th, td { padding: 6px 0 6px 16px; text-align: right; white-space: nowrap; }
th { font-size: 12px; }
td { border-top: 1px solid var(--line); }
th:first-child, td:first-child { padding-left: 0; text-align: left; }
td:first-child { width: 36%; min-width: 7em; white-space: pre-wrap; overflow-wrap: anywhere; unicode-bidi: isolate;
  font: 13px/1.5 ui-monospace, monospace; }
.meter { width: 22%; min-width: 70px; }
.meter div { height: 10px; border-radius: 3px; background: var(--track); overflow: hidden; }
.meter i { display: block; height: 100%; min-width: 2px; background: var(--bar); }
.chart { display: grid; grid-template-columns: auto 1fr; column-gap: 10px; min-width: 520px; margin-top: 24px; font-size: 12px; }
.scale { display: flex; flex-direction: column; justify-content: space-between; text-align: right; line-height: 0; }
.bars, .axis { display: flex; gap: 3px; }
.bars { height: 201px; border-bottom: 1px solid var(--faint);
  background: linear-gradient(var(--line) 1px, transparent 0) 0 0 / 100% 100px; }
.bars div { flex: 1; display: flex; align-items: flex-end; }
.bars div:hover { background: var(--track); }
.bars i { width: 100%; border-radius: 3px 3px 0 0; background: var(--bar); }
.bars .avalanche i { background: var(--alarm); }
.bars .later i { background: var(--faint); }
.axis { grid-column: 2; padding-top: 4px; }
.axis span { flex: 1; min-width: 0; white-space: nowrap; }
</style>`;
