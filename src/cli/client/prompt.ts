import { homedir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline/promises';
import { toByteString } from '../../protocol/bytes.ts';
import { INVALID_LINE, isFarewell, parseLine } from '../../remote/typed-command.ts';
import type { CommandRunner } from './command-runner.ts';
import { HISTORY_LINES, History } from './history.ts';
import type { Session } from './session.ts';

/** Takes commands at a terminal until the user leaves. Ctrl-C stops a running command, or else leaves. */
export async function runPrompt(session: Session, runner: CommandRunner): Promise<void> {
  const history = new History(process.env.RESPITE_HISTFILE || join(homedir(), '.respite_history'));
  const report = (error: Error): void => console.error(error.message);
  await session.connect().catch(report);
  const terminal = createInterface({
    input: process.stdin,
    output: process.stdout,
    history: history.load(),
    historySize: HISTORY_LINES,
    completer: async (line: string) => (await runner.help().catch(() => undefined))?.complete(line) ?? [[], line],
  });
  let running: AbortController | undefined;
  let closed = false;
  terminal.on('close', () => {
    closed = true;
  });
  terminal.on('SIGINT', () => {
    if (!running) return terminal.close();
    running.abort();
    session.close();
  });
  const showPrompt = (): void => {
    terminal.setPrompt(session.prompt);
    if (!closed) terminal.prompt(true);
  };

  showPrompt();
  for await (const line of terminal) {
    const command = parseLine(toByteString(line));
    if (!command) process.stdout.write(INVALID_LINE);
    else if (isFarewell(command)) break;
    else if (/^clear$/i.test(line.trim())) console.clear();
    else if (command.words.length > 0) {
      history.add(line);
      running = new AbortController();
      const { signal } = running;
      await runner
        .run(command, signal)
        .catch((error) => (signal.aborted ? session.connect().catch(report) : report(error)));
      running = undefined;
    }
    showPrompt();
  }
  terminal.close();
  process.stdout.write('\n');
}
