import { splitWords } from '../../protocol/words.ts';
import { closestName } from './closest-name.ts';
import { atPlace, Directive, type DirectiveSpec, type Place } from './directive.ts';
import { Setting, type SettingSpec } from './setting.ts';
import { ConfigError } from './setting-types.ts';

/** The settings of one server. */
export class Config {
  /** By every name and alias, in lower case. */
  readonly byName = new Map<string, Setting>();
  readonly directives = new Map<string, Directive>();
  /** The absolute path of the config file that the server started with. */
  file: string | undefined = undefined;

  constructor(specs: readonly SettingSpec[], directives: readonly DirectiveSpec[] = []) {
    for (const spec of specs) {
      const setting = new Setting(spec);
      for (const name of [spec.name, ...(spec.aliases ?? [])]) {
        if (this.byName.has(name)) throw new Error(`the setting ${name} is declared twice`);
        this.byName.set(name, setting);
      }
    }
    for (const spec of directives) this.directives.set(spec.name, new Directive(spec));
  }

  get settings(): Setting[] {
    return [...new Set(this.byName.values())];
  }

  of<T>(spec: SettingSpec<T>): Setting<T> {
    return this.byName.get(spec.name) as Setting<T>;
  }

  linesOf(spec: DirectiveSpec): Directive {
    return this.directives.get(spec.name) as Directive;
  }

  isSecret(name: string): boolean {
    const key = name.toLowerCase();
    return (this.byName.get(key) ?? this.directives.get(key))?.spec.isSecret === true;
  }

  /** Takes one directive at start-up, before anything follows the settings. */
  load([name, ...words]: readonly string[], place?: Place): void {
    const directive = this.directives.get(name.toLowerCase());
    if (directive) return directive.add(words, place);
    atPlace(place, () => {
      const setting = this.byName.get(name.toLowerCase());
      if (!setting) throw new ConfigError(`Bad directive or wrong number of arguments${this.#suggestionFor(name)}`);
      const { type } = setting.spec;
      // A shell passes `--save "900 1"` as one word.
      const isPacked = type.isMultiWord && words.length === 1 && words[0] !== '';
      const value = setting.parse(isPacked ? (splitWords(words[0]) ?? words) : words);
      setting.value = setting.isSet && type.accumulate ? type.accumulate(setting.value, value) : value;
      setting.isSet = true;
      setting.isIncluded ||= place?.isIncluded === true;
      setting.place = place;
    });
  }

  #suggestionFor(name: string): string {
    const meant = closestName(name, [...this.byName.keys(), ...this.directives.keys()]);
    return meant ? `. Did you mean '${meant}'?` : '';
  }
}
