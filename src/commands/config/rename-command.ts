import { directive } from '../../engine/config/directive.ts';
import { ConfigError } from '../../engine/config/setting-types.ts';
import type { Feature } from '../../engine/engine.ts';

const renameCommand = directive({
  name: 'rename-command',
  syntax: 'command new-name',
  summary: 'Gives a command another name, or with "" takes it away.',
  isSecret: true,
});

export const renamedCommands: Feature = {
  directives: [renameCommand],
  install({ config, commands }) {
    config.linesOf(renameCommand).forEach((words) => {
      if (words.length !== 2) throw new ConfigError('Bad directive or wrong number of arguments');
      const [name, newName] = words.map((word) => word.toLowerCase());
      if (!commands.callable.has(name)) throw new ConfigError('No such command in rename-command');
      if (newName !== name && commands.callable.has(newName))
        throw new ConfigError('Target command name already exists');
      commands.rename(name, newName);
    });
  },
};
