import type { VNode } from 'preact';
import type { ExpiryReport } from '../../remote/analysis/expiry-times.ts';
import type { Report } from '../../remote/analysis/report.ts';
import * as say from '../../remote/analysis/wording.ts';
import { TYPES } from '../keys/key-facts.ts';
import { KeyLink, TypeTag } from '../keys/key-name.tsx';
import { dateText, fromNotation } from '../text.ts';
import { Card, Facts, Meter, Table } from '../widgets/data.tsx';
import { Icon } from '../widgets/icon.tsx';

const AXIS_LABELS = 6;

/** What `respite inspect` reports. */
export function ReportView({ report }: { report: Report }): VNode {
  const { keys, memoryBytes, bigKeys, expiry, nodes, databases, notes, takenAt } = report;
  const typeRows = say.typeRows(report).map((row) => ({ ...row, label: TYPES.get(row.label)?.[0] ?? row.label }));
  return (
    <>
      <Facts
        kind="tiles"
        facts={{
          Keys: say.numberText(keys),
          Memory: say.bytesText(memoryBytes),
          'Big keys': say.numberText(bigKeys.count),
          'Keys that expire': say.shareText(expiry.keys, keys),
        }}
      />
      {expiry.avalanches.length > 0 && (
        <div class="notice warn">
          <Icon name="warning" />
          <div>
            <strong>An expiry avalanche is coming. </strong>
            {expiry.avalanches.map((period) => `${say.avalancheText(report, period)} `)}
            {say.AVALANCHE_ADVICE}
          </div>
        </div>
      )}
      <div class="columns report-columns">
        <div class="stack">
          <Card title="Big keys">
            <p class="muted small">{say.bigKeysNote(report, '')}</p>
            {bigKeys.count > 0 && (
              <Table
                label="Big keys"
                columns={[
                  { title: 'Type', kind: 'narrow' },
                  { title: 'Key', kind: 'data' },
                  { title: 'Length', kind: 'number', isMinor: true },
                  { title: 'Memory', kind: 'number' },
                ]}
                rows={bigKeys.largest.map((key) => [
                  <TypeTag key="type" type={key.type} />,
                  <KeyLink key="name" name={fromNotation(key.name, 'escaped') ?? ''} db={key.db} />,
                  say.lengthText(key),
                  say.bytesText(key.memoryBytes),
                ])}
              />
            )}
          </Card>
          <Usage
            title="Prefix"
            rows={say.prefixRows(report)}
            totalBytes={memoryBytes}
            note={say.prefixesNote(report)}
          />
        </div>
        <div class="stack">
          <Card title="When keys expire">
            <p class="muted small">{say.expiryNote(report)}</p>
            {expiry.histogram.length > 0 && <ExpiryBars {...expiry} />}
          </Card>
          <Usage title="Type" rows={typeRows} totalBytes={memoryBytes} />
          {nodes.length > 0 && <Usage title="Node" rows={say.nodeRows(report)} totalBytes={memoryBytes} />}
          {databases.length > 1 && <Usage title="Database" rows={say.databaseRows(report)} totalBytes={memoryBytes} />}
        </div>
      </div>
      <p class="muted small">
        Read at {dateText(Date.parse(takenAt))}. Memory is {say.memoryNote(report)}. {notes.join(' ')}
      </p>
    </>
  );
}

function Usage({
  title,
  rows,
  totalBytes,
  note,
}: {
  title: string;
  rows: say.UsageRow[];
  totalBytes: number;
  note?: string;
}): VNode {
  const heading = `Memory by ${title.toLowerCase()}`;
  return (
    <Card title={heading}>
      {note && <p class="muted small">{note}</p>}
      <Table
        label={heading}
        columns={[
          { title, kind: title === 'Prefix' ? 'data' : 'narrow' },
          { title: 'Share', isMinor: true },
          { title: 'Keys', kind: 'number' },
          { title: 'Memory', kind: 'number' },
        ]}
        rows={rows.map(({ label, keys, memoryBytes }) => [
          label,
          <Meter key="bar" share={memoryBytes / totalBytes} />,
          say.numberText(keys),
          say.bytesText(memoryBytes),
        ])}
      />
    </Card>
  );
}

function ExpiryBars({ histogram, later }: ExpiryReport): VNode {
  const most = Math.max(1, ...histogram.map(({ keys }) => keys));
  const labelStep = Math.ceil(histogram.length / AXIS_LABELS);
  return (
    <>
      <span class="muted small">
        Up to {say.countText(most, 'key')} in {say.durationText(histogram[0].toSeconds - histogram[0].fromSeconds)}
        {later > 0 && `, and ${say.numberText(later)} later than is shown`}
      </span>
      <ol class="expiry-bars">
        {histogram.map((period, at) => (
          <li key={period.fromSeconds} title={`${say.periodText(period)}: ${say.countText(period.keys, 'key')}`}>
            {period.keys > 0 && (
              <i
                class={period.hasAvalanche ? 'warn' : 'series-1'}
                style={{ height: `${(100 * period.keys) / most}%` }}
              />
            )}
            {at % labelStep === 0 && at + labelStep / 2 <= histogram.length && (
              <span>{say.durationText(period.fromSeconds)}</span>
            )}
          </li>
        ))}
      </ol>
    </>
  );
}
