import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import { toByteString } from '../../protocol/bytes.ts';
import { countText } from '../../remote/analysis/wording.ts';
import { toPlain } from '../../remote/plain-reply.ts';
import { useSite } from '../site/site.tsx';
import { clockText, shown } from '../text.ts';
import { Button, Form } from '../widgets/controls.tsx';
import { Card, Table } from '../widgets/data.tsx';
import { Empty, Problem } from '../widgets/states.tsx';
import { useFeed } from './use-feed.ts';

export function PubSub(): VNode {
  const { client, survey, place, go } = useSite();
  const { channels } = place;
  // A cluster passes each message to all its nodes, so any one that works will do.
  const node =
    client.nodes.find((address) => !survey.nodes.find((each) => each.address === address)?.problem) ?? client.nodes[0];
  const [isSubscribed, setSubscribed] = useState(false);
  const request =
    channels === undefined ? undefined : { nodes: [node], command: ['PSUBSCRIBE', toByteString(channels)] };
  const { rows, skipped, error } = useFeed(request, ({ reply }) => {
    const [kind, , channel, message] = toPlain(reply) as string[];
    setSubscribed(true);
    return kind === 'pmessage' ? [clockText(Date.now()), shown(channel), shown(message, 1000)] : undefined;
  });
  const toggle = ({ pattern }: Record<string, string>): void => {
    setSubscribed(false);
    go({ channels: request ? undefined : pattern || '*' }, 'replace');
  };
  return (
    <>
      {!survey.isReadOnly && <Publisher node={node} />}
      <Card
        title="Messages"
        aside={
          skipped > 0 && <span class="warn small">{countText(skipped, 'message')} came too fast to be shown.</span>
        }
      >
        <Form onSubmit={toggle}>
          <input
            class="mono grow"
            name="pattern"
            aria-label="Channel pattern"
            defaultValue={channels ?? '*'}
            readOnly={request !== undefined}
          />
          <Button icon={request ? 'stop' : 'play'} kind={request ? undefined : 'primary'}>
            {request ? 'Unsubscribe' : 'Subscribe'}
          </Button>
        </Form>
        <Problem error={error} />
        {rows.length > 0 ? (
          <Table
            label="Messages"
            columns={[
              { title: 'Time', kind: 'narrow' },
              { title: 'Channel', kind: 'data' },
              { title: 'Message', kind: 'data' },
            ]}
            rows={rows}
          />
        ) : (
          <Empty icon="pulse" title={request && isSubscribed ? 'Waiting for messages' : 'Listen to channels'}>
            Only messages that are published while you are subscribed can be seen.
          </Empty>
        )}
      </Card>
    </>
  );
}

function Publisher({ node }: { node: string }): VNode {
  const { client } = useSite();
  const [outcome, setOutcome] = useState<string | Error>('');
  const publish = ({ channel, message }: Record<string, string>): void =>
    void client
      .onNode(node, 'PUBLISH', toByteString(channel), toByteString(message))
      .then((count) => setOutcome(`Sent to ${countText(Number(count), 'subscriber')} of ${node}.`), setOutcome);
  return (
    <Card title="Publish" aside={<output class="muted small">{typeof outcome === 'string' && outcome}</output>}>
      <Form onSubmit={publish}>
        <input class="mono" name="channel" aria-label="Channel" placeholder="Channel" required />
        <input class="mono grow" name="message" aria-label="Message" placeholder="Message" />
        <Button>Publish</Button>
      </Form>
      {outcome instanceof Error && <Problem error={outcome} />}
    </Card>
  );
}
