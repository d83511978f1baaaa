#!/usr/bin/env node
import './nursery.ts';
import './inlining.ts';
import { runClient } from './client/run-client.ts';
import { runCluster } from './cluster/run-cluster.ts';
import { runInspect } from './inspect/run-inspect.ts';
import { serve } from './serve.ts';

const SUBCOMMANDS = new Map([
  ['cli', runClient],
  ['cluster', runCluster],
  ['inspect', runInspect],
]);

const argv = process.argv.slice(2);

void (SUBCOMMANDS.get(argv[0])?.(argv.slice(1)) ?? serve(argv)).then((exitCode) => {
  process.exitCode = exitCode;
});
