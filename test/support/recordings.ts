import { existsSync, readFileSync } from 'node:fs';
import { gunzipSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { isAsRecorded, type Rule } from './recorded-replies.ts';
import { load } from './snapshots.ts';
import { type TestServerOptions, testServer } from './test-server.ts';

// Replays what was recorded from real servers. The recordings are not part of the project, and have a README.
const FOLDER = new URL('../../../shared/data/redis8/', import.meta.url);
const RETRY_MS = 50;
const MAX_RETRIES = 40;
const SHOWN_FAILURES = 10;
const SHOWN_CHARS = 400;

type TestServer = ReturnType<typeof testServer>;

interface RecordedCase {
  readonly id: string;
  readonly resp: 2 | 3;
  /** The case reads what a dump holds, and so starts without FLUSHALL. */
  readonly keep?: boolean;
  readonly steps: readonly (readonly [command: string[], reply: string, rule?: Rule])[];
}

export interface RecordingOptions extends TestServerOptions {
  /** Chooses cases by their id. */
  readonly only?: RegExp;
  /** By id: why a case is answered otherwise here. An excused case that passes fails the test. */
  readonly excused?: Readonly<Record<string, string>>;
}

/** Declares a test that needs the recordings, and is skipped without them. */
export function testWithRecordings(title: string, body: () => void): void {
  if (existsSync(FOLDER)) test(title, body, 120_000);
  else test.skip(`${title} (needs ../shared/data/redis8)`, body);
}

export function recordedFile(name: string): Buffer {
  return readFileSync(new URL(name, FOLDER));
}

/** Declares a test that replays `NAME.jsonl.gz`. A name such as `json-v4.load` first loads `json-v4.rdb`. */
export function testRecording(name: string, { only, excused = {}, ...options }: RecordingOptions = {}): void {
  testWithRecordings(`the replies are those recorded in ${name}${only ? `, for ${only}` : ''}`, () => {
    const dump = name.endsWith('.load') ? name.replace(/load$/, 'rdb') : undefined;
    const server = testServer({ replays: dump === undefined, ...options });
    if (dump) {
      load(server.engine, recordedFile(dump));
      server.engine.keyspace.announceLoad();
    }
    const cases = casesOf(name).filter(({ id }) => only?.test(id) ?? true);
    const faults = new Map(cases.map((each) => [each.id, replay(server, each)]));
    const failures = [...faults].flatMap(([id, fault]) => (fault && !excused[id] ? `${id}: ${fault}` : []));
    const needlessExcuses = Object.keys(excused).filter((id) => !faults.get(id));
    expect(cases.length, 'cases').toBeGreaterThan(0);
    expect(failures.length, `failed cases:\n${failures.slice(0, SHOWN_FAILURES).join('\n')}\n`).toBe(0);
    expect(needlessExcuses, 'excused cases that do not fail').toEqual([]);
  });
}

function casesOf(name: string): RecordedCase[] {
  const lines = gunzipSync(recordedFile(`${name}.jsonl.gz`)).toString();
  return Array.from(lines.trim().split('\n'), (line) => JSON.parse(line));
}

/** Describes the first step that is not answered as it was recorded, if there is one. */
function replay({ connect, time }: TestServer, { resp, keep, steps }: RecordedCase): string | undefined {
  const client = connect();
  try {
    if (!keep) client.run('FLUSHALL');
    if (resp === 3) client.run('HELLO 3');
    for (const [index, [command, recorded, rule = {}]] of steps.entries()) {
      let reply = client.raw(...command);
      for (let retries = 0; retries < MAX_RETRIES && !isAsRecorded(reply, recorded, rule); retries++) {
        // A command that blocks is given time too.
        if (reply !== '' && !rule.eventually) break;
        time.advance(RETRY_MS);
        reply = reply === '' ? client.readRaw() : client.raw(...command);
      }
      if (!isAsRecorded(reply, recorded, rule))
        return `step ${index} ${shown(command)}\n  got      ${shown(reply)}\n  recorded ${shown(recorded)} ${shown(rule)}`;
    }
    return undefined;
  } finally {
    client.disconnect();
  }
}

function shown(value: unknown): string {
  return JSON.stringify(value).slice(0, SHOWN_CHARS);
}
