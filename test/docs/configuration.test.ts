import { expect, test } from 'vitest';
import type { SettingSpec } from '../../src/engine/config/setting.ts';
import { SystemDisk } from '../../src/platform/system-disk.ts';
import { createConfig } from '../../src/server/assemble.ts';
import { createFeatures } from '../../src/server/features.ts';

const INTRODUCTION = `# Configuration

<!-- Generated from the settings table by \`npm run docs\`. -->

respite takes redis-server's arguments and redis.conf. It reads the file, then standard input if \`-\` is given, then the command line, and the last value of a setting counts.

\`\`\`
respite [redis.conf] [--directive value ...] [-]
\`\`\`

A mistake stops the start-up with its file, line and cause. A value that asks for something that respite does not do is refused, never ignored. A size takes a unit: \`k\`, \`m\` and \`g\` count in thousands, and \`kb\`, \`mb\` and \`gb\` in 1024s.

\`CONFIG SET\` changes a setting while the server runs, unless it is fixed; a protected one needs \`enable-protected-configs\`. \`CONFIG REWRITE\` saves the changes to the file. It leaves included files alone, and puts what overrides them after the last \`include\`.

\`createServer({ config })\` takes the same directives. Its defaults are a free port on 127.0.0.1 and no log, and it ignores what concerns the process: \`daemonize\`, \`pidfile\`, \`supervised\`, \`oom-score-adj\`, the title and signals.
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
