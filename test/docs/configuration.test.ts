import { expect, test } from 'vitest';
import type { SettingSpec } from '../../src/engine/config/setting.ts';
import { SystemDisk } from '../../src/platform/system-disk.ts';
import { createConfig } from '../../src/server/assemble.ts';
import { createFeatures } from '../../src/server/features.ts';

const INTRODUCTION = `# Configuration

<!-- Generated from the settings table by \`npm run docs\`. -->

This page lists every setting. They have the same names as in Redis, which calls them _directives_, so your \`redis.conf\` works as it is. You can give a setting in four ways:

| where | example |
| --- | --- |
| on the command line | \`respite --maxmemory 256mb\` |
| in a file | the line \`maxmemory 256mb\`, and \`respite redis.conf\` |
| in code | \`createServer({ config: { maxmemory: '256mb' } })\` |
| on a running server | \`CONFIG SET maxmemory 256mb\` |

The server reads the file, then standard input if \`-\` is given, then the command line. The last value of a setting counts.

If a setting is wrong, the server does not start, and names the file, the line and the cause. It also refuses a value that asks for something that respite does not do. A size takes a unit: \`k\`, \`m\` and \`g\` count in thousands, and \`kb\`, \`mb\` and \`gb\` in 1024s.

The column "CONFIG SET" says whether a setting can change while the server runs: a _fixed_ one cannot, and a _protected_ one needs \`enable-protected-configs\`. \`CONFIG REWRITE\` saves the changes to the file. It leaves included files alone, and puts what overrides them after the last \`include\`.

In \`createServer()\`, the defaults are a free port on 127.0.0.1 and no log. It ignores the settings that concern the whole process: \`daemonize\`, \`pidfile\`, \`supervised\`, \`oom-score-adj\`, the title and signals.
`;

function table(title: string, head: string[], rows: string[][]): string {
  const line = (cells: string[]) => `| ${cells.map((cell) => cell.replaceAll('|', '\\|')).join(' | ')} |\n`;
  return `\n## ${title}\n\n${[head, head.map(() => '---'), ...rows].map(line).join('')}`;
}

function names({ name, aliases = [] }: SettingSpec): string {
  return [name, ...aliases].map((each) => `\`${each}\``).join(', ');
}

function row(spec: SettingSpec): string[] {
  const changes = spec.changes === 'never' ? 'fixed' : (spec.changes ?? 'yes');
  return [names(spec), spec.type.description, `\`${spec.type.format(spec.default) || '""'}\``, changes, spec.summary];
}

test('docs/configuration.md is up to date (npm run docs rewrites it)', async () => {
  const config = createConfig(createFeatures(undefined, new SystemDisk()));
  const byName = (a: { name: string }, b: { name: string }) => (a.name < b.name ? -1 : 1);
  const specs = config.settings.map(({ spec }) => spec).sort(byName);
  const directives = Array.from(config.directives.values(), ({ spec }) => spec).sort(byName);
  const tables = [
    table(
      'Settings',
      ['name', 'value', 'default', 'CONFIG SET', 'meaning'],
      specs.filter(({ isInert }) => !isInert).map(row),
    ),
    table(
      'Only at start-up',
      ['directive', 'meaning'],
      directives.map(({ name, syntax, summary }) => [`\`${name} ${syntax}\``, summary]),
    ),
    table(
      'Accepted without effect',
      ['name', 'why'],
      specs.filter(({ isInert }) => isInert).map((spec) => [names(spec), spec.summary]),
    ),
  ];
  await expect(INTRODUCTION + tables.join('')).toMatchFileSnapshot('../../docs/configuration.md');
});
