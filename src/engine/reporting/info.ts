/** A list gives a line for each of its texts, all under the one name. */
export type InfoFields = Record<string, string | number | bigint | readonly string[]>;

/** In Redis's order. */
const SECTIONS = [
  ...['Server', 'Clients', 'Memory', 'Persistence', 'Threads', 'Stats', 'Replication', 'CPU', 'Hotkeys'],
  ...['Modules', 'Commandstats', 'Errorstats', 'Latencystats', 'Cluster', 'Keyspace', 'Keysizes', 'Sentinel', 'Debug'],
] as const;

export type InfoSection = (typeof SECTIONS)[number];

const LONG_SECTIONS: readonly InfoSection[] = ['Commandstats', 'Latencystats'];

/** What INFO reports. Each feature adds the fields that it knows, and a later one may give a field another value. */
export class Info {
  /** The sections that this server shows. */
  sections: readonly InfoSection[] = SECTIONS;
  readonly #sources = new Map<InfoSection, (() => InfoFields)[]>();

  add(section: InfoSection, source: () => InfoFields): void {
    this.#sources.set(section, [...(this.#sources.get(section) ?? []), source]);
  }

  field(section: InfoSection, name: string): InfoFields[string] | undefined {
    for (const source of this.#sources.get(section)?.toReversed() ?? []) {
      const value = source()[name];
      if (value !== undefined) return value;
    }
    return undefined;
  }

  /** Takes section names in lower case, or "default", "all" or "everything". */
  render(wanted: readonly string[]): string {
    const wantsAll = wanted.includes('all') || wanted.includes('everything');
    const wantsDefault = wanted.length === 0 || wanted.includes('default');
    const isWanted = (section: InfoSection): boolean =>
      wanted.includes(section.toLowerCase()) ||
      (section !== 'Debug' && (wantsAll || (wantsDefault && !LONG_SECTIONS.includes(section))));
    return this.sections
      .filter((section) => this.#sources.has(section) && isWanted(section))
      .map((section) => this.#renderSection(section))
      .join('\r\n');
  }

  fields(section: InfoSection): Map<string, InfoFields[string]> {
    const values = new Map<string, InfoFields[string]>();
    for (const source of this.#sources.get(section) ?? []) {
      const fields = source();
      for (const name in fields) values.set(name, fields[name]);
    }
    return values;
  }

  #renderSection(section: InfoSection): string {
    let text = `# ${section}\r\n`;
    for (const [name, value] of this.fields(section))
      for (const each of typeof value === 'object' ? value : [value])
        text += `${oneLine(name)}:${typeof each === 'string' ? oneLine(each) : each}\r\n`;
    return text;
  }
}

function oneLine(text: string): string {
  return text.includes('\n') || text.includes('\r') ? text.replace(/[\r\n]/g, '_') : text;
}
