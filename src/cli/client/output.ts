import type { RespValue } from '../../protocol/reply-parser.ts';
import { formatForTerminal, formatRaw } from '../../remote/format-reply.ts';
import { formatJson } from './format-json.ts';

export type OutputForm = 'terminal' | 'raw' | 'json' | 'quoted-json';

/** Commands that answer with a report, which is printed as it is in every form. */
const REPORTS =
  /^(info|lolwut|client (list|info)|cluster (nodes|info)|latency (graph|doctor)|memory (malloc-stats|doctor)|debug (htstats(-key)?|client-eviction))( |$)/i;

/** Standard output, in one of redis-cli's forms. */
export class Output {
  /** Whether the reader has gone, as `head` does once it has seen enough. */
  isAbandoned = false;
  readonly form: OutputForm;

  constructor(form: OutputForm) {
    this.form = form;
    // A failed write is reported to its caller, and need not end the process as well.
    process.stdout.on('error', () => {});
  }

  /** Writes latin1, and waits until it is taken so that a slow reader slows the client down. */
  write(text: string): Promise<void> {
    return new Promise((resolve, reject) => {
      process.stdout.write(text, 'latin1', (error?: NodeJS.ErrnoException | null) => {
        this.isAbandoned ||= error?.code === 'EPIPE';
        if (error) reject(error);
        else resolve();
      });
    });
  }

  reply(reply: RespValue, command: readonly string[] = []): Promise<void> {
    if (REPORTS.test(command.slice(0, 2).join(' '))) return this.write(formatRaw(reply));
    return this.write(`${this.#format(reply)}\n`);
  }

  #format(reply: RespValue): string {
    if (this.form === 'raw') return formatRaw(reply);
    return this.form === 'terminal' ? formatForTerminal(reply) : formatJson(reply, this.form === 'quoted-json');
  }
}
