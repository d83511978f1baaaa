import { hostFiles } from '#host/files';
import { resolve } from '#runtime/paths';
import type { Config } from '../engine/config/config.ts';
import { dir } from '../engine/config/core-settings.ts';
import { ConfigError } from '../engine/config/setting-types.ts';

// Many servers may share a process, so none changes its working directory: paths are resolved against `dir`.

export function checkDirectory(directory: string): void {
  try {
    hostFiles.requireDirectory(directory);
  } catch (error) {
    throw new ConfigError((error as Error).message);
  }
}

/** Makes `dir` absolute, and keeps CONFIG SET from pointing it at anything but a directory. */
export function followDirectory(config: Config): void {
  const directory = config.of(dir);
  directory.value = resolve(directory.value);
  directory.onChange(checkDirectory);
}

export function inDirectory(config: Config, file: string): string {
  return resolve(config.of(dir).value, file);
}
