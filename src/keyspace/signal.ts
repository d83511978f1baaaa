export type Listener<A, B, C, D> = (a: A, b: B, c: C, d: D) => void;

/**
 * Tells higher layers that something happened, without knowing them. The arity is fixed so that
 * emitting allocates nothing. Listen only while you care: a signal nobody hears is nearly free.
 */
export class Signal<A = void, B = void, C = void, D = void> {
  // Replaced, never changed, so that a listener may leave while it is being called.
  #listeners: readonly Listener<A, B, C, D>[] = [];
  /** Cheaper to read than the array's length, whose shape V8 has to check. */
  #listenerCount = 0;

  get isHeard(): boolean {
    return this.#listenerCount > 0;
  }

  /** Adds a listener, unless it is there already. */
  listen(listener: Listener<A, B, C, D>): void {
    if (!this.#listeners.includes(listener)) this.#replace([...this.#listeners, listener]);
  }

  unlisten(listener: Listener<A, B, C, D>): void {
    this.#replace(this.#listeners.filter((other) => other !== listener));
  }

  /** Listens or stops listening. */
  toggle(listener: Listener<A, B, C, D>, wanted: boolean): void {
    if (wanted) this.listen(listener);
    else this.unlisten(listener);
  }

  emit(a: A, b: B, c: C, d: D): void {
    if (this.#listenerCount > 0) this.#call(a, b, c, d);
  }

  #call(a: A, b: B, c: C, d: D): void {
    const listeners = this.#listeners;
    for (let i = 0; i < listeners.length; i++) listeners[i](a, b, c, d);
  }

  #replace(listeners: readonly Listener<A, B, C, D>[]): void {
    this.#listeners = listeners;
    this.#listenerCount = listeners.length;
  }
}
