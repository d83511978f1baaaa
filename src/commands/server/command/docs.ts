import type { Command } from '../../../engine/dispatch/command.ts';
import { flagSet, type ReplyTree } from '../../reply-tree.ts';
import { type Argument, parseSyntax } from './syntax.ts';

const KEY_NAME = /^(\w*key\d?|source|destination|src|dst)$/;
/** The notation has no types, but Redis's documentation names its arguments consistently. */
const TYPES_BY_NAME: readonly (readonly [type: string, name: RegExp])[] = [
  ['integer', /^(count|num[a-z]+|seconds|milliseconds|index\d?|cursor|limit|rank|db|client-id|samples)$/],
  ['double', /^(score|longitude|latitude|radius|width|height)$/],
  ['unix-time', /^unix-time/],
  ['pattern', /pattern$/],
];

/** The reply of COMMAND DOCS for some commands, by name. */
export function commandDocs(commands: readonly Command[]): ReplyTree {
  return Object.fromEntries(commands.map((command) => [command.name, docsOf(command)]));
}

function docsOf({ spec, group, keySpecs, subcommands }: Command): ReplyTree {
  const specIndexes = keySpecs.flatMap(({ flags, begin }, index) =>
    flags.includes('not_key') || begin.type === 'unknown' ? [] : [index],
  );
  let keysSeen = 0;

  const describe = (argument: Argument): ReplyTree => {
    const { name, token, children } = argument;
    const isKey = argument.type === 'value' && specIndexes.length > 0 && KEY_NAME.test(name);
    const flags = [
      ...(argument.isOptional ? ['optional'] : []),
      ...(argument.isMultiple ? ['multiple'] : []),
      ...(argument.repeatsToken ? ['multiple_token'] : []),
    ];
    return {
      name,
      type: isKey ? 'key' : typeOf(argument),
      display_text: children ? undefined : name,
      key_spec_index: isKey ? specIndexes[Math.min(keysSeen++, specIndexes.length - 1)] : undefined,
      token,
      flags: flags.length > 0 ? flagSet(flags) : undefined,
      arguments: children?.map(describe),
    };
  };

  return {
    summary: spec.summary,
    since: spec.since,
    group,
    arguments: spec.syntax ? parseSyntax(spec.syntax).map(describe) : undefined,
    subcommands: subcommands.length > 0 ? commandDocs(subcommands) : undefined,
  };
}

function typeOf({ type, name }: Argument): string {
  if (type !== 'value') return type;
  return TYPES_BY_NAME.find(([, pattern]) => pattern.test(name))?.[0] ?? 'string';
}
