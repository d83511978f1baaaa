import { shutdownOnSigterm } from '../commands/server/shutdown.ts';
import { Config } from '../engine/config/config.ts';
import { CORE_SETTINGS } from '../engine/core-settings.ts';
import { Engine, type EngineOptions, type Feature } from '../engine/engine.ts';
import { NETWORK_SETTINGS } from './network.ts';
import { PROCESS_SETTINGS } from './process-settings.ts';

/** The settings of a server with these features, all at their defaults. */
export function createConfig(features: readonly Feature[]): Config {
  return new Config(
    [
      ...CORE_SETTINGS,
      ...NETWORK_SETTINGS,
      ...PROCESS_SETTINGS,
      shutdownOnSigterm,
      ...features.flatMap((feature) => feature.settings ?? []),
    ],
    features.flatMap((feature) => feature.directives ?? []),
  );
}

/** A running engine with every feature installed, not yet joined to any socket. */
export function assembleEngine(features: readonly Feature[], options: EngineOptions): Engine {
  const engine = new Engine(options);
  for (const feature of features) feature.install?.(engine);
  engine.assembled.emit();
  engine.background.start();
  return engine;
}
