// The project compiles without the DOM's declarations, which is where TypeScript keeps these.
declare const WebAssembly: {
  Module: new (bytes: Uint8Array) => object;
  Memory: new (pages: { initial: number; maximum: number }) => { buffer: ArrayBuffer };
  Instance: new (module: object, imports: object) => { exports: unknown };
};

const WASM_PAGE_BYTES = 65_536;

/** Functions, and the one memory that they work on. */
export interface Instance<Functions> {
  readonly memory: ArrayBuffer;
  readonly byName: Functions;
}

const compiled = new Map<() => Uint8Array, object>();

/**
 * Gives a module a new memory, unless WebAssembly or its SIMD is missing or forbidden, or no memory can be reserved.
 * The module is built and compiled only once.
 */
export function instantiate<Functions>(build: () => Uint8Array, memoryBytes: number): Instance<Functions> | undefined {
  const pages = Math.ceil(memoryBytes / WASM_PAGE_BYTES);
  try {
    const module = compiled.get(build) ?? new WebAssembly.Module(build());
    compiled.set(build, module);
    const memory = new WebAssembly.Memory({ initial: pages, maximum: pages });
    const { exports } = new WebAssembly.Instance(module, { host: { memory } });
    return { memory: memory.buffer, byName: exports as Functions };
  } catch {
    return undefined;
  }
}
