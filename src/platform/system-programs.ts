import { accessSync, constants, statSync } from 'node:fs';
import { constants as osConstants } from 'node:os';
import { resolve } from 'node:path';
import { path as pathType } from '../engine/config/setting-types.ts';
import type { Program, Programs } from '../engine/programs.ts';

const NOT_STARTED = { exitCode: 2, signal: 0 };

function decode(bytes: string): string {
  return pathType.parse([bytes], '');
}

function isExecutable(directory: string, path: string): boolean {
  try {
    const file = resolve(directory, decode(path));
    accessSync(file, constants.X_OK);
    return statSync(file).isFile();
  } catch {
    return false;
  }
}

function start(directory: string, path: string, args: readonly string[]): Program {
  try {
    const file = resolve(directory, decode(path));
    // Importing it would add 2 ms to the start of every server, and only a sentinel runs programs.
    const { spawn } = process.getBuiltinModule('node:child_process');
    const child = spawn(file, args.map(decode), { cwd: directory, stdio: ['ignore', 'inherit', 'inherit'] });
    const program = {
      pid: child.pid ?? 0,
      outcome: undefined as Program['outcome'],
      kill: (): void => void child.kill('SIGKILL'),
    };
    child.on('error', () => {
      if (child.pid === undefined) program.outcome = NOT_STARTED;
    });
    child.on('exit', (exitCode, signal) => {
      program.outcome = { exitCode: exitCode ?? 0, signal: signal ? osConstants.signals[signal] : 0 };
    });
    child.unref();
    return program;
  } catch {
    // Node reports some failures at once, such as a NUL in an argument.
    return { pid: 0, outcome: NOT_STARTED, kill: () => {} };
  }
}

export const systemPrograms: Programs = { isExecutable, start };
