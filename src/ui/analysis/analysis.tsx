import type { VNode } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import { toByteString } from '../../protocol/bytes.ts';
import { DEFAULT_REPORT_OPTIONS as DEFAULTS, type Report } from '../../remote/analysis/report.ts';
import { countText } from '../../remote/analysis/wording.ts';
import type { InspectProgress } from '../../remote/backend/backend.ts';
import type { Client } from '../site/client.ts';
import { useSite } from '../site/site.tsx';
import { Button, Form } from '../widgets/controls.tsx';
import { Empty, Problem } from '../widgets/states.tsx';
import { ReportView } from './report-view.tsx';
import './analysis.css';

/** Up to this many keys are read without being asked for. */
const FEW_KEYS = 20_000;
/** The last report is still there after a look at one of its keys. */
const reports = new WeakMap<Client['backend'], { holders: string; report: Report }>();

export function Analysis(): VNode {
  const { client, survey, place, go } = useSite();
  const { backend, keyHolders } = client;
  const holders = String(keyHolders);
  const { separator = DEFAULTS.prefixRule.separator, depth = String(DEFAULTS.prefixRule.depth) } = place;
  const keyCount = survey.nodes
    .flatMap(({ address, keys }) => (keyHolders.includes(address) ? Object.values(keys) : []))
    .reduce((a, b) => a + b, 0);
  /** Defined while the keys are being read. */
  const [progress, setProgress] = useState<InspectProgress | undefined>(undefined);
  const [error, setError] = useState<Error | undefined>(undefined);
  const start = (): void => setProgress({ share: 0, keys: 0 });
  const isRunning = progress !== undefined;
  useEffect(() => {
    if (keyCount <= FEW_KEYS) start();
  }, [backend, holders]);
  useEffect(() => {
    if (!isRunning) return;
    const stopped = new AbortController();
    const options = { ...DEFAULTS, prefixRule: { separator: toByteString(separator), depth: Number(depth) } };
    setError(undefined);
    void backend
      .inspect({ nodes: keyHolders, options }, (next) => stopped.signal.aborted || setProgress(next), stopped.signal)
      .then(
        (report) => reports.set(backend, { holders, report }),
        (failure: Error) => stopped.signal.aborted || setError(failure),
      )
      .finally(() => stopped.signal.aborted || setProgress(undefined));
    return () => stopped.abort();
  }, [isRunning, backend, holders]);

  const last = reports.get(backend);
  const report = last?.holders === holders ? last.report : undefined;
  const toggle = (fields: Record<string, string>): void => {
    if (isRunning) return setProgress(undefined);
    go({ separator: fields.separator, depth: fields.depth }, 'replace');
    start();
  };
  return (
    <div class="page">
      <Form onSubmit={toggle}>
        <Button icon={isRunning ? 'stop' : 'play'} kind={isRunning ? undefined : 'primary'}>
          {isRunning ? 'Stop' : 'Analyse'}
        </Button>
        <label class="inline-field">
          Separator <input class="mono separator" name="separator" required defaultValue={separator} />
        </label>
        <label class="inline-field">
          Depth <input type="number" name="depth" required min={1} max={100} defaultValue={depth} />
        </label>
        <span class="spacer" />
        {progress && (
          <>
            <span class="muted small">{countText(progress.keys, 'key')} read</span>
            <progress aria-label="Progress" value={progress.share} />
          </>
        )}
      </Form>
      <Problem error={error} />
      {report && report.keys > 0 && <ReportView report={report} />}
      {report?.keys === 0 && <Empty icon="bars" title="There are no keys to analyse" />}
      {!report && !isRunning && !error && (
        <Empty icon="bars" title="Find what takes the memory">
          This asks about each of {countText(keyCount, 'key')}, a few at a time, while the server goes on serving.
        </Empty>
      )}
    </div>
  );
}
