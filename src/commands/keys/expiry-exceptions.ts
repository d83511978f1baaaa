import { setting } from '../../engine/config/setting.ts';
import { yesNo } from '../../engine/config/setting-types.ts';
import type { Command } from '../../engine/dispatch/command.ts';
import type { Engine } from '../../engine/engine.ts';
import type { ExpiryRule } from '../../keyspace/gate.ts';

export const lazyexpireNestedArbitraryKeys = setting({
  name: 'lazyexpire-nested-arbitrary-keys',
  summary: 'Whether SCAN and RANDOMKEY delete the expired keys that they meet inside a transaction or a script.',
  type: yesNo,
  default: true,
  isHidden: true,
});

/** The two switches under which a key that is past its time is not deleted. Neither costs anything while it is off. */
export function installExpiryExceptions({ config, debug, executor, keyspace }: Engine): void {
  const { expiryRules } = keyspace.gate;
  const toggle = (rule: ExpiryRule, isWanted: boolean): void => {
    if (expiryRules.includes(rule)) expiryRules.splice(expiryRules.indexOf(rule), 1);
    if (isWanted) expiryRules.push(rule);
  };

  let meetsArbitraryKeys = false;
  const noteCommand = (_client: unknown, command: Command): void => {
    meetsArbitraryKeys = command.touchesArbitraryKeys;
  };
  const hideWhenNested: ExpiryRule = () => (meetsArbitraryKeys && executor.depth > 1 ? 'hide' : 'delete');
  config.of(lazyexpireNestedArbitraryKeys).follow((deletes) => {
    executor.starting.toggle(noteCommand, !deletes);
    toggle(hideWhenNested, !deletes);
  });

  const ignoreInCommands: ExpiryRule = () => (executor.depth > 0 ? 'ignore' : 'delete');
  debug.add({
    name: 'set-allow-access-expired',
    summary: 'With 1, commands see keys and fields that are past their time.',
    syntax: '0 | 1',
    arity: 3,
    run({ args, reply }) {
      toggle(ignoreInCommands, args.integer(2) !== 0);
      reply.ok();
    },
  });
}
