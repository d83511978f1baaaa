export type InfoFields = Record<string, string | number | bigint>;

/** In Redis's order. */
const SECTIONS = [
  ...['Server', 'Clients', 'Memory', 'Persistence', 'Stats', 'Replication', 'CPU', 'Modules', 'Commandstats'],
  ...['Errorstats', 'Latencystats', 'Cluster', 'Keyspace', 'Sentinel'],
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
    return this.#fieldsOf(section)[name];
  }

  /** Takes section names in lower case, or "default", "all" or "everything". */
  render(wanted: readonly string[]): string {
    const wantsAll = wanted.includes('all') || wanted.includes('everything');
    const wantsDefault = wanted.length === 0 || wanted.includes('default');
    const isWanted = (section: InfoSection): boolean =>
      wantsAll || wanted.includes(section.toLowerCase()) || (wantsDefault && !LONG_SECTIONS.includes(section));
    return this.sections
      .filter((section) => this.#sources.has(section) && isWanted(section))
      .map((section) => this.#renderSection(section))
      .join('\r\n');
  }

  #fieldsOf(section: InfoSection): InfoFields {
    return Object.assign({}, ...(this.#sources.get(section) ?? []).map((source) => source()));
  }

  #renderSection(section: InfoSection): string {
    const fields = Object.entries(this.#fieldsOf(section));
    const lines = [`# ${section}`, ...fields.map(([name, value]) => `${name}:${value}`.replace(/[\r\n]/g, '_'))];
    return `${lines.join('\r\n')}\r\n`;
  }
}
