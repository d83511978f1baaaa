#!/usr/bin/env node
import './v8-flags.ts';
import { existsSync } from 'node:fs';
import { closestName } from '../engine/config/closest-name.ts';
import { runBackup } from './backup/run-backup.ts';
import { runClient } from './client/run-client.ts';
import { runCluster } from './cluster/run-cluster.ts';
import { runInspect } from './inspect/run-inspect.ts';
import { serve } from './serve.ts';
import { runUi } from './ui/run-ui.ts';

/** Each is named inside a function, so that a server does not load it. */
const SUBCOMMANDS = new Map<string, (argv: string[]) => Promise<number>>([
  ['backup', (argv) => runBackup(argv)],
  ['cli', (argv) => runClient(argv)],
  ['cluster', (argv) => runCluster(argv)],
  ['inspect', (argv) => runInspect(argv)],
  ['ui', (argv) => runUi(argv)],
]);

async function run(argv: string[]): Promise<number> {
  const [first = '', ...rest] = argv;
  const subcommand = SUBCOMMANDS.get(first);
  if (subcommand) return subcommand(rest);
  const meant = /^\w+$/.test(first) && !existsSync(first) && closestName(first, SUBCOMMANDS.keys());
  if (!meant) return serve(argv);
  console.error(`There is no command or config file '${first}'. Did you mean 'respite ${meant}'?`);
  return 1;
}

void run(process.argv.slice(2)).then((exitCode) => {
  process.exitCode = exitCode;
});
