/** Lets any feature stop a kind of work for as long as its own condition holds. */
export class Vetoes {
  readonly #conditions: (() => boolean)[] = [];

  get isAnyRaised(): boolean {
    for (const holds of this.#conditions) if (holds()) return true;
    return false;
  }

  add(condition: () => boolean): void {
    this.#conditions.push(condition);
  }
}
