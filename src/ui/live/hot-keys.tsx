import type { VNode } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import { bytesText, numberText } from '../../remote/analysis/wording.ts';
import { KeyLink } from '../keys/key-name.tsx';
import { useSite } from '../site/site.tsx';
import { microsecondsText } from '../text.ts';
import { Button } from '../widgets/controls.tsx';
import { Card, Meter, Table } from '../widgets/data.tsx';
import { Empty, Problem } from '../widgets/states.tsx';
import { type Ranking, sampleHotKeys } from './hot-key-sampling.ts';

const SECONDS = 3;
const MEASURES = {
  microseconds: { title: 'CPU time', format: microsecondsText },
  bytes: { title: 'Traffic', format: bytesText },
  commands: { title: 'Commands', format: (count: number) => numberText(Math.round(count)) },
};

export function HotKeys(): VNode {
  const { client } = useSite();
  const [outcome, setOutcome] = useState<Ranking[] | Error | undefined>(undefined);
  const [isSampling, setSampling] = useState(false);
  useEffect(() => {
    if (!isSampling) return;
    const left = new AbortController();
    void sampleHotKeys(client, SECONDS, left.signal)
      .then(setOutcome, setOutcome)
      .finally(() => setSampling(false));
    return () => left.abort();
  }, [isSampling]);
  const rankings = Array.isArray(outcome) ? outcome.filter(({ keys }) => keys.length > 0) : [];
  const button = (
    <Button icon="play" kind="primary" onClick={() => setSampling(true)}>
      {isSampling ? 'Watching…' : `Watch for ${SECONDS} seconds`}
    </Button>
  );
  return (
    <Card title="Hot keys" aside={button}>
      {outcome instanceof Error && <Problem error={outcome} />}
      {rankings.length === 0 ? (
        <Empty
          icon="pulse"
          title={Array.isArray(outcome) ? 'No key was used meanwhile' : 'Find the keys that are used most'}
        >
          This uses HOTKEYS where it can. Elsewhere it counts what MONITOR reports, which slows a busy server meanwhile.
        </Empty>
      ) : (
        <div class="columns">
          {rankings.map(({ measure, keys }) => {
            const { title, format } = MEASURES[measure];
            return (
              <Table
                key={measure}
                label={title}
                columns={[{ title: 'Key', kind: 'data' }, { title: '' }, { title, kind: 'number' }]}
                rows={keys.map(({ name, db, weight }) => [
                  <KeyLink key="key" name={name} db={db} />,
                  <Meter key="bar" share={weight / keys[0].weight} />,
                  format(weight),
                ])}
              />
            );
          })}
        </div>
      )}
    </Card>
  );
}
