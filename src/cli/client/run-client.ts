import { createInterface } from 'node:readline';
import { buffer } from 'node:stream/consumers';
import { toByteString } from '../../protocol/bytes.ts';
import { BYTE_ORDER_MARK, INVALID_LINE, isFarewell, parseLine } from '../../remote/typed-command.ts';
import { CommandRunner } from './command-runner.ts';
import { findBigKeys } from './modes/big-keys.ts';
import { evalCommand } from './modes/eval.ts';
import { pipeCommands } from './modes/pipe.ts';
import { fetchRdb } from './modes/rdb.ts';
import { listKeys } from './modes/scan.ts';
import { showStats } from './modes/stat.ts';
import { type ClientOptions, parseClientOptions, USAGE } from './options.ts';
import { Output } from './output.ts';
import { runPrompt } from './prompt.ts';
import { Session } from './session.ts';

/** Runs `respite cli` with the arguments after those words, and returns the exit code. */
export async function runClient(argv: string[]): Promise<number> {
  let options: ClientOptions;
  try {
    options = parseClientOptions(argv, process.env);
  } catch (error) {
    console.error(`${(error as Error).message}\nTry 'respite cli --help'.`);
    return 1;
  }
  if (options.warnOfPassword) {
    console.error("Warning: Using a password with '-a' or '-u' option on the command line interface may not be safe.");
  }
  const output = new Output(options.form ?? (process.stdout.isTTY ? 'terminal' : 'raw'));
  const session = new Session(options);
  try {
    if (options.mode === 'pipe' && !options.help) return await pipeCommands(session, output, options);
    await converse(session, output, options);
    return 0;
  } catch (error) {
    if (!output.isAbandoned) console.error((error as Error).message);
    return 1;
  } finally {
    session.close();
  }
}

async function converse(session: Session, output: Output, options: ClientOptions): Promise<void> {
  if (options.help) return output.write(USAGE);
  const { mode, modeFile, command } = options;
  if (mode === 'scan') return listKeys(session, output, options);
  if (mode === 'bigkeys') return findBigKeys(session, output, options);
  if (mode === 'stat') return showStats(session, output, options);
  if (mode === 'rdb') return fetchRdb(session, modeFile);
  const runner = new CommandRunner(session, output, options);
  if (mode === 'eval' || command.length > 0) {
    const words = mode === 'eval' ? evalCommand(modeFile, command.map(toByteString)) : command.map(toByteString);
    if (options.lastArgumentFromStdin) words.push((await buffer(process.stdin)).toString('latin1'));
    return runner.run({ words, repeat: options.repeat });
  }
  if (process.stdin.isTTY) return runPrompt(session, runner);
  return runPipedLines(runner, output, options.stopOnError);
}

async function runPipedLines(runner: CommandRunner, output: Output, stopOnError: boolean): Promise<void> {
  try {
    for await (const line of createInterface({ input: process.stdin.setEncoding('latin1'), crlfDelay: Infinity })) {
      const command = parseLine(line.replace(BYTE_ORDER_MARK, ''));
      if (!command && stopOnError) throw new Error(INVALID_LINE.trim());
      if (!command) await output.write(INVALID_LINE);
      else if (isFarewell(command)) return;
      else if (command.words.length > 0) await runner.run(command);
    }
  } finally {
    process.stdin.destroy();
  }
}
