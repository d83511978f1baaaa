import { Config } from '../engine/config/config.ts';
import { CORE_SETTINGS } from '../engine/config/core-settings.ts';
import { Engine, type EngineOptions, type Feature } from '../engine/engine.ts';
import { IO_THREAD_SETTINGS } from '../platform/io-threads/settings.ts';
import { include } from './config-loader.ts';
import { NETWORK_SETTINGS } from './network-settings.ts';
import { PROCESS_SETTINGS } from './process-settings.ts';
import { REST_SETTINGS } from './rest/settings.ts';
import { TLS_SETTINGS } from './tls-settings.ts';

/** The settings of a server with these features, all at their defaults. */
export function createConfig(features: readonly Feature[]): Config {
  const config = new Config(
    [
      ...CORE_SETTINGS,
      ...NETWORK_SETTINGS,
      ...REST_SETTINGS,
      ...IO_THREAD_SETTINGS,
      ...TLS_SETTINGS,
      ...PROCESS_SETTINGS,
      ...features.flatMap((feature) => feature.settings ?? []),
    ],
    [include, ...features.flatMap((feature) => feature.directives ?? [])],
  );
  for (const preset of features.flatMap((feature) => feature.presets ?? [])) config.load(preset);
  return config;
}

/** A running engine with every feature installed, not yet joined to any socket. */
export function assembleEngine(features: readonly Feature[], options: EngineOptions): Engine {
  const [slotting] = features.flatMap((feature) => feature.slotting?.(options.config) ?? []);
  const types = features.flatMap((feature) => feature.types ?? []);
  const deferred = features.flatMap((feature) => feature.deferred ?? []);
  const engine = new Engine({ ...options, slotting, types, deferred });
  for (const feature of features) feature.install?.(engine);
  engine.assembled.emit();
  engine.background.start();
  return engine;
}
