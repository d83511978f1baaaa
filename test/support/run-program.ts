import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { expect, onTestFinished, vi } from 'vitest';
import { type Executable, RESPITE } from './server-process.ts';

interface RunOptions {
  input?: string;
  cwd?: string;
  env?: Record<string, string>;
}

/** Starts a program without blocking, so that a server in this process can answer it. Its output is latin1. */
export function launch([program, ...leading]: Executable, args: readonly unknown[], { cwd, env }: RunOptions = {}) {
  const child = spawn(program, [...leading, ...args.map(String)], { cwd, env: { ...process.env, ...env } });
  onTestFinished(() => void child.kill('SIGKILL'));
  const output = { stdout: '', stderr: '' };
  child.stdin.on('error', () => {});
  for (const name of ['stdout', 'stderr'] as const)
    child[name].setEncoding('latin1').on('data', (text) => {
      output[name] += text;
    });
  return {
    child,
    ended: once(child, 'close').then(([status]) => ({ ...output, status })),
    sees: (pattern: RegExp | string) =>
      vi.waitFor(() => expect(output.stdout + output.stderr).toMatch(pattern), 20_000),
  };
}

export function runProgram(executable: Executable, args: readonly unknown[], options: RunOptions = {}) {
  const { child, ended } = launch(executable, args, options);
  child.stdin.end(options.input ?? '', 'latin1');
  return ended;
}

export function runRespite(args: readonly unknown[], options?: RunOptions) {
  return runProgram(RESPITE, args, options);
}
