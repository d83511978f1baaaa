import type { VNode } from 'preact';
import { bytesText } from '../../../src/remote/analysis/wording.ts';
import { Button } from '../../../src/ui/widgets/controls.tsx';
import type { PictureProps } from '../lesson.ts';
import type { Labels } from './en.ts';
import type { EvictionView, FullServer } from './eviction-stage.ts';
import type { ExpiryView, TimedKey } from './expiry-stage.ts';
import './picture.css';

const MIN_HORIZON_MS = 70_000;
const COLOURS = ['series-3', 'series-4', 'series-1', 'series-2', 'series-6', 'series-5'];

export function ExpiryPicture({ view, labels, act }: PictureProps<ExpiryView | EvictionView, Labels>): VNode {
  return (
    <div class="drawing">
      <div class="toolbar">
        <span class="muted">{labels.clock}</span>
        <strong class="server-clock">{clockText(view.nowMs)}</strong>
        <span class="spacer" />
        {[1, 10, 60].map((seconds) => (
          <Button key={seconds} disabled={!act} onClick={() => act?.(`!advance ${seconds}`)}>
            {labels.advance(seconds)}
          </Button>
        ))}
      </div>
      {'servers' in view ? (
        <SideBySide servers={view.servers} labels={labels} />
      ) : (
        <Lifetimes view={view} labels={labels} />
      )}
    </div>
  );
}

function clockText(ms: number): string {
  return `${Math.floor(ms / 60_000)}:${String(Math.floor(ms / 1000) % 60).padStart(2, '0')}`;
}

function Lifetimes({ view: { nowMs, keys }, labels }: { view: ExpiryView; labels: Labels }): VNode {
  if (keys.length === 0) return <p class="empty">{labels.noKeys}</p>;
  const horizonMs = Math.max(MIN_HORIZON_MS, 1.15 * nowMs);
  const percent = (ms: number): number => (100 * Math.min(ms, horizonMs)) / horizonMs;
  const between = (fromMs: number, toMs: number): Record<string, string> => ({
    left: `${percent(fromMs)}%`,
    right: `${100 - percent(toMs)}%`,
  });
  const stateOf = ({ expiresAtMs, deleted }: TimedKey): [colour: string, text: string] => {
    if (deleted) return ['muted', labels.deleted[deleted.how]];
    if (expiresAtMs === undefined) return ['series-4', labels.noTtl];
    return expiresAtMs < nowMs
      ? ['warn', labels.stale]
      : ['series-1', labels.left(Math.round((expiresAtMs - nowMs) / 1000))];
  };
  return (
    <ul class="lifetimes">
      {keys.map((key) => {
        const { name, sinceMs, expiresAtMs = Infinity, deleted } = key;
        const [colour, text] = stateOf(key);
        return (
          <li key={name} class={colour} aria-label={name}>
            <span class={`chip ${deleted ? 'gone' : ''}`}>{name}</span>
            <span class="lifetime-track">
              <span class={deleted ? 'lifetime over' : 'lifetime'} style={between(sinceMs, expiresAtMs)} />
              {!deleted && expiresAtMs < nowMs && (
                <span class="lifetime overstay" style={between(expiresAtMs, nowMs)} />
              )}
              <span class="now-line" style={{ left: `${percent(nowMs)}%` }} />
            </span>
            <span class="small">{text}</span>
          </li>
        );
      })}
    </ul>
  );
}

function SideBySide({ servers, labels }: { servers: readonly FullServer[]; labels: Labels }): VNode {
  const prefixOf = (name: string): string => name.split(':')[0];
  const prefixes = [...new Set(servers.flatMap(({ keys }) => keys.map(({ name }) => prefixOf(name))))].sort();
  return (
    <div class="side-by-side">
      {servers.map(({ name, policy, usedBytes, limitBytes, evictedCount, keys }) => (
        <section key={name} class="full-server" aria-label={name}>
          <header>
            <strong class="mono">{policy}</strong>
            <span class="caption">
              {bytesText(usedBytes)}
              {limitBytes > 0 && ` / ${bytesText(limitBytes)}`}
            </span>
          </header>
          <span class="meter">
            <span style={{ width: `${limitBytes && Math.min(100, (100 * usedBytes) / limitBytes)}%` }} />
          </span>
          <p class="caption">
            {policy.endsWith('lfu') ? labels.frequency : labels.idle} · {labels.evicted(evictedCount)}
          </p>
          <ul class="ranked-keys">
            {keys.map((key) => (
              <li
                key={key.name}
                aria-label={key.name}
                class={`chip ${key.isEvicted ? 'gone muted' : `arrives ${COLOURS[prefixes.indexOf(prefixOf(key.name)) % COLOURS.length]}`}`}
              >
                {key.name}
                <strong>{key.frequency ?? key.idleSeconds}</strong>
              </li>
            ))}
          </ul>
        </section>
      ))}
    </div>
  );
}
