import { hostFiles } from '#host/files';
import { resolve } from '#runtime/paths';
import type { Config } from '../engine/config/config.ts';
import { hintFor, splitConfig } from '../engine/config/config-text.ts';
import { dir } from '../engine/config/core-settings.ts';
import { atPlace, ConfigFileError, directive, type Place } from '../engine/config/directive.ts';
import { ConfigError, path } from '../engine/config/setting-types.ts';
import { checkDirectory } from './directory.ts';

const MAX_INCLUDE_DEPTH = 16;
/** A few files that each include all the others would otherwise take for ever, at any depth. */
const MAX_FILES = 10_000;

export const include = directive({
  name: 'include',
  syntax: 'path',
  summary: `Reads other files at this point, ${MAX_INCLUDE_DEPTH} deep at most. The path may hold *, ? and [...].`,
});

/** Reads the configuration that a server starts with. A mistake throws an error that says where it is. */
export class ConfigLoader {
  readonly #config: Config;
  #depth = 0;
  #fileCount = 0;

  constructor(config: Config) {
    this.#config = config;
  }

  loadFile(file: string): void {
    this.loadText(readConfigFile(file), file);
  }

  /** Takes the contents of a config file, as latin1. */
  loadText(content: string, source: string): void {
    const isIncluded = this.#depth > 0;
    for (const [index, { text, words }] of splitConfig(content).entries()) {
      if (words?.length === 0) continue;
      const place = {
        source,
        lineNumber: index + 1,
        text: this.#withoutSecrets(text.trim()),
        hint: hintFor(text),
        isIncluded,
      };
      if (!words) throw new ConfigFileError(place, 'Unbalanced quotes in configuration line');
      atPlace(place, () => this.load(words, place));
    }
  }

  load(words: readonly string[], place?: Place): void {
    const name = words[0].toLowerCase();
    if (name === include.name) return this.#include(words.slice(1));
    this.#config.load(words, place);
    if (name === dir.name) checkDirectory(this.#config.of(dir).value);
  }

  /** An unknown name may be a secret's, misspelt or joined to its value as in `requirepass=secret`. */
  #withoutSecrets(line: string): string {
    const name = line.split(/\s/, 1)[0].toLowerCase();
    const isKnown = name === include.name || this.#config.byName.has(name) || this.#config.directives.has(name);
    return isKnown && !this.#config.isSecret(name) ? line : line.replace(/^(\W*[\w.-]+)[^\w.-].*/s, '$1 (redacted)');
  }

  #include(words: readonly string[]): void {
    if (words.length !== 1) throw new ConfigError('Bad directive or wrong number of arguments');
    if (this.#depth === MAX_INCLUDE_DEPTH)
      throw new ConfigError(`Includes are nested more than ${MAX_INCLUDE_DEPTH} deep. Does a file include itself?`);
    this.#depth++;
    for (const file of hostFiles.expand(resolve(this.#config.of(dir).value), path.parse(words, ''))) {
      if (++this.#fileCount > MAX_FILES) throw new ConfigError(`More than ${MAX_FILES} files are included`);
      this.loadFile(file);
    }
    this.#depth--;
  }
}

function readConfigFile(file: string): string {
  try {
    return hostFiles.read(file);
  } catch (error) {
    throw new ConfigError(`Fatal error, can't open config file '${path.format(file)}': ${(error as Error).message}`);
  }
}
