/** Lets a CommonJS chunk load Node's own modules where there is no `require`: in an ES module, or in a bundle that is one. */
export function builtinModules() {
  return {
    name: 'builtin-modules',
    renderChunk: (code) => code.replaceAll('require("node:', 'process.getBuiltinModule("node:'),
  };
}
