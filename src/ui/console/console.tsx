import type { VNode } from 'preact';
import { useLayoutEffect, useMemo, useRef, useState } from 'preact/hooks';
import type { Backend } from '../../remote/backend/backend.ts';
import { CommandHelp } from '../../remote/command-help.ts';
import { useSite } from '../site/site.tsx';
import { useLoad } from '../site/use-load.ts';
import { Button } from '../widgets/controls.tsx';
import { Dialog, useDialog } from '../widgets/dialog.tsx';
import { Empty } from '../widgets/states.tsx';
import { addToHistory } from './history.ts';
import { Prompt } from './prompt.tsx';
import { ReplyView } from './reply-view.tsx';
import { type Entry, Transcript } from './transcript.ts';
import './console.css';

interface Props {
  /** Offered while nothing has been typed. */
  readonly examples?: readonly string[];
  readonly takesFocus?: boolean;
}

const EXAMPLES = ['PING', 'INFO keyspace', 'SCAN 0', 'help @hash'];
const SWEEPING = /^(flushall|flushdb|shutdown)\b/i;
/** How far from the end the reader may have scrolled, and still be kept there. */
const FOLLOWING_PX = 40;
const transcripts = new WeakMap<Backend, Transcript>();

export function Console({ examples = EXAMPLES, takesFocus = true }: Props): VNode {
  const site = useSite();
  const latestSite = useRef(site);
  latestSite.current = site;
  const { client, survey } = site;
  const {
    backend,
    nodes: [node],
  } = client;
  const transcript = useTranscript(backend);
  const { value: help } = useLoad(
    () => CommandHelp.from((commands) => backend.run({ node, db: 0, commands })),
    [backend, node],
  );
  const [dialog, openDialog] = useDialog(client);
  const log = useRef<HTMLDivElement>(null);
  const isFollowing = useRef(true);
  useLayoutEffect(() => {
    if (isFollowing.current) log.current?.scrollTo(0, log.current.scrollHeight);
  }, [transcript.entries]);

  const submit = (line: string): void => {
    const [name, ...args] = line.split(/\s+/);
    const send = async (): Promise<void> => transcript.submit(line, () => latestSite.current);
    isFollowing.current = true;
    addToHistory(line);
    if (/^clear$/i.test(name)) transcript.clear();
    else if (/^help$/i.test(name) && help) transcript.say(line, help.explain(args, OVERVIEW).replace(/^\n+|\n+$/g, ''));
    else if (!SWEEPING.test(line) || survey.isReadOnly) void send();
    else
      openDialog((close) => (
        <Dialog title={`Run ${name.toUpperCase()}?`} action="Run" isDangerous onSubmit={send} onClose={close}>
          <p>
            {/^shutdown/i.test(name)
              ? `This stops ${node}.`
              : `This deletes every key of ${/^flushdb/i.test(name) ? `db${client.db}` : 'every database'} on ${node}.`}
          </p>
        </Dialog>
      ));
  };
  const stop = (): boolean => {
    transcript.stop();
    return transcript.isRunning;
  };
  const label = `${survey.isCluster ? node : `db${client.db}`}${transcript.isInTransaction ? ' (TX)' : ''}`;
  return (
    <div class="console">
      <div
        ref={log}
        class="console-log"
        role="log"
        aria-label="Replies"
        onScroll={({ currentTarget: { scrollHeight, scrollTop, clientHeight } }) => {
          isFollowing.current = scrollHeight - scrollTop - clientHeight < FOLLOWING_PX;
        }}
      >
        {transcript.entries.map((entry) => (
          <EntryView key={entry.id} entry={entry} />
        ))}
        {transcript.entries.length === 0 && (
          <Empty icon="console" title="Run any command">
            <div class="toolbar">
              {examples.map((line) => (
                <Button key={line} onClick={() => submit(line)}>
                  <code>{line}</code>
                </Button>
              ))}
            </div>
          </Empty>
        )}
      </div>
      <Prompt label={label} help={help} takesFocus={takesFocus} onSubmit={submit} onStop={stop}>
        {transcript.isRunning && (
          <Button icon="stop" kind="quiet" onClick={stop}>
            Stop
          </Button>
        )}
      </Prompt>
      {dialog}
    </div>
  );
}

const OVERVIEW = `help <command>   what a command does and takes
help @<group>    the commands of a group
clear            clear the screen
`;

function useTranscript(backend: Backend): Transcript {
  const transcript = transcripts.get(backend) ?? new Transcript();
  transcripts.set(backend, transcript);
  const [, setRevision] = useState(0);
  useLayoutEffect(() => {
    transcript.onChange = () => setRevision((before) => before + 1);
    return () => {
      transcript.onChange = undefined;
      // A feed that nobody sees would go on costing the server.
      transcript.stop();
    };
  }, [transcript]);
  return transcript;
}

function EntryView({ entry }: { entry: Entry }): VNode {
  const { line, note, replies, text, problem } = entry;
  return useMemo(
    () => (
      <div class="console-entry">
        <div class="console-command">
          <strong>{line}</strong>
          <span class="muted">{note}</span>
        </div>
        {replies.map((reply, at) => (
          <div key={at}>
            <ReplyView reply={reply} />
          </div>
        ))}
        {text && <div>{text}</div>}
        {problem && <div class="bad">{problem}</div>}
      </div>
    ),
    [entry],
  );
}
