#!/usr/bin/env node
import './small-nursery.ts';
import { runClient } from './client/run-client.ts';
import { serve } from './serve.ts';

const argv = process.argv.slice(2);

process.exitCode = await (argv[0] === 'cli' ? runClient(argv.slice(1)) : serve(argv));
