import { execFile } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { promisify } from 'node:util';
import { scratchDirectory } from './scratch-directory.ts';
import { freePort, RESPITE } from './server-process.ts';

/** Runs the shell blocks of a page in docs/, on free ports, and returns their output. Servers keep a `pid` file. */
export async function runGuide(name: string): Promise<string> {
  const page = readFileSync(new URL(`../../docs/${name}`, import.meta.url), 'utf8');
  let script = Array.from(page.matchAll(/^```sh\n(.*?)^```/gms), ([, block]) => block).join('');
  const ports = new Map<string, number>();
  for (const port of new Set(script.match(/\b2?63\d\d\b/g))) ports.set(port, await freePort());
  script = script.replace(/\b2?63\d\d\b/g, (port) => String(ports.get(port)));
  const prelude = `set -e
    trap 'kill -9 $(cat */pid 2>/dev/null) 2>/dev/null || true' EXIT
    respite() { "$NODE" "$CLI" "$@"; }
  `;
  const env = { ...process.env, NODE: RESPITE[0], CLI: RESPITE[1] };
  const { stdout } = await promisify(execFile)('bash', ['-c', prelude + script], {
    cwd: scratchDirectory(),
    env,
    timeout: 170_000,
  });
  return stdout;
}
