import { execFile } from 'node:child_process';
import { chmodSync, readFileSync } from 'node:fs';
import { promisify } from 'node:util';
import { expect, test } from 'vitest';
import { freeClusterPorts } from '../cluster/nodes.ts';
import { scratchDirectory } from '../support/scratch-directory.ts';
import { RESPITE } from '../support/server-process.ts';

test('the guide in docs/cluster.md runs as it is written, on free ports', { timeout: 300_000 }, async () => {
  const firstPort = await freeClusterPorts(6);
  const page = readFileSync(new URL('../../docs/cluster.md', import.meta.url), 'utf8').replace(
    /\b700([1-6])\b/g,
    (_, place) => String(firstPort + Number(place) - 1),
  );
  const blocks = Array.from(page.matchAll(/^```(\w*)\n(.*?)^```/gms), ([, language, text]) => ({ language, text }));
  const script = blocks.flatMap(({ language, text }) => (language === 'sh' ? [text] : [])).join('');
  const cwd = scratchDirectory({ respite: '#!/bin/sh\nexec "$NODE" "$CLI" "$@"\n' });
  chmodSync(`${cwd}/respite`, 0o755);
  const env = { ...process.env, PATH: `${cwd}:${process.env.PATH}`, NODE: RESPITE[0], CLI: RESPITE[1] };
  const prelude = `set -e
    trap 'kill $CLUSTER 2> /dev/null || true; wait' EXIT
  `;
  const { stdout } = await promisify(execFile)('bash', ['-c', prelude + script], { cwd, env, timeout: 280_000 });
  expect(stdout).toBe(`${blocks[1].text}OK\nhello\n`);
});
