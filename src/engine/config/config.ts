import { Setting, type SettingSpec } from './setting.ts';
import { ConfigError } from './setting-types.ts';

/** The settings of one server. */
export class Config {
  /** By every name and alias, in lower case. */
  readonly byName = new Map<string, Setting>();

  constructor(specs: readonly SettingSpec[]) {
    for (const spec of specs) {
      const setting = new Setting(spec);
      for (const name of [spec.name, ...(spec.aliases ?? [])]) {
        if (this.byName.has(name)) throw new Error(`the setting ${name} is declared twice`);
        this.byName.set(name, setting);
      }
    }
  }

  of<T>(spec: SettingSpec<T>): Setting<T> {
    return this.byName.get(spec.name) as Setting<T>;
  }

  /** Takes one directive at start-up, before anything follows the settings. */
  load([name, ...words]: readonly string[]): void {
    const setting = this.byName.get(name.toLowerCase());
    if (!setting) throw new ConfigError('Bad directive or wrong number of arguments');
    setting.value = setting.parse(words);
    setting.isSet = true;
  }
}
