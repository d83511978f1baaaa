import { createInterface } from 'node:readline';
import { buffer } from 'node:stream/consumers';
import { CommandRunner } from './command-runner.ts';
import { type ClientOptions, parseClientOptions, USAGE } from './options.ts';
import { Output } from './output.ts';
import { runPrompt } from './prompt.ts';
import { Session } from './session.ts';
import { INVALID_LINE, isFarewell, parseLine, toBytes } from './typed-command.ts';

const BYTE_ORDER_MARK = /^\xef\xbb\xbf/;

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
  const output = new Output(options.raw ?? !process.stdout.isTTY);
  const session = new Session(options);
  try {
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
  const runner = new CommandRunner(session, output, options);
  if (options.command.length > 0) {
    const words = options.command.map(toBytes);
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
