import { directive } from '../../engine/config/directive.ts';
import { ConfigError } from '../../engine/config/setting-types.ts';
import type { Feature } from '../../engine/engine.ts';

export const sentinelDirective = directive({
  name: 'sentinel',
  syntax: 'option value ...',
  summary: 'Only with `--sentinel`: see [Sentinel](sentinel.md).',
  isSecret: true,
});

/** Keeps a sentinel's config file from starting a data server by mistake. */
export const notASentinel: Feature = {
  directives: [sentinelDirective],
  install({ config }) {
    config.linesOf(sentinelDirective).forEach(() => {
      throw new ConfigError('sentinel directive while not in sentinel mode');
    });
  },
};
