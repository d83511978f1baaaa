/** An index's groups of words that stand for each other. Queries expand them, so a change needs no new indexing. */
export class Synonyms {
  readonly groupsByWord = new Map<string, Set<string>>();
  readonly #wordsByGroup = new Map<string, Set<string>>();

  has(group: string, word: string): boolean {
    return this.#wordsByGroup.get(group)?.has(word) === true;
  }

  add(group: string, word: string): void {
    this.groupsByWord.set(word, (this.groupsByWord.get(word) ?? new Set<string>()).add(group));
    this.#wordsByGroup.set(group, (this.#wordsByGroup.get(group) ?? new Set<string>()).add(word));
  }

  /** The words of all groups that have this one, itself included. */
  of(word: string): Set<string> {
    const groups = [...(this.groupsByWord.get(word) ?? [])];
    return new Set(groups.flatMap((group) => [...(this.#wordsByGroup.get(group) ?? [])]));
  }
}
