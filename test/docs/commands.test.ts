import { expect, test } from 'vitest';
import type { Command } from '../../src/engine/dispatch/command.ts';
import { testServer } from '../support/test-server.ts';

const INTRODUCTION = `# Commands

<!-- Generated from the command table by \`npm run docs\`. -->

\`[brackets]\` are optional, \`<a | b>\` is a choice, and \`...\` repeats. "Since" is the version of Redis that introduced the command, or of Valkey if only that has it. \`COMMAND INFO\` has each one's flags, keys and ACL categories.
`;

function row({ name, spec }: Command): string {
  const usage = `${name.replace('|', ' ').toUpperCase()} ${spec.syntax ?? ''}`.trim();
  const cells = [`\`${usage}\``, spec.summary, spec.since];
  return `| ${cells.map((cell) => cell.replaceAll('|', '\\|')).join(' | ')} |\n`;
}

test('docs/commands.md is up to date (npm run docs rewrites it)', async () => {
  const sortKey = ({ name }: Command) => name.replace('|', ' ');
  const commands = testServer()
    .engine.commands.all.filter(({ name, run }) => run && !name.endsWith('|help'))
    .sort((a, b) => (sortKey(a) < sortKey(b) ? -1 : 1));
  const sections = [...new Set(commands.map(({ group }) => group))].sort().map((group) => {
    const rows = commands.filter((command) => command.group === group).map(row);
    return `\n## ${group}\n\n| command | what it does | since |\n| --- | --- | --- |\n${rows.join('')}`;
  });
  await expect(INTRODUCTION + sections.join('')).toMatchFileSnapshot('../../docs/commands.md');
});
