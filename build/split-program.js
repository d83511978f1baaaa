import { relative } from 'node:path';
import manifest from '../package.json' with { type: 'json' };
import { partOf } from './parts.js';

const VERSION = JSON.stringify(manifest.version);
const CHUNK_IMPORT = /^(?:const (require_\w+) = )?require\("\.\/([\w.-]+)"\);$/gm;
const EXPORT = /^exports\.([\w$]+) = ([\w$]+);$/gm;
const LIVE_EXPORT = /^Object\.defineProperty\(exports, "([\w$]+)", \{[^}]*return ([\w$]+);\s*\}\s*\}\);$/gm;

/**
 * A server may outlive its files, when the package is upgraded, or run out of descriptors. So the executable reads its
 * parts at once, which is quick, and puts off only compiling them.
 */
export const READ_PART = `const __readPart = (name) => {
  const filename = import.meta.dirname + "/" + name;
  const bytes = process.getBuiltinModule("node:fs").readFileSync(filename);
  return () => {
    const module = {};
    process.getBuiltinModule("node:vm").compileFunction(bytes.toString(), ["module"], { filename })(module);
    return module.exports;
  };
};`;

/**
 * Splits the parts of build/parts.js off a CommonJS program, into files beside it whose names start with its own.
 *
 * Each part is a function that takes what it needs of the program and returns its own exports. So it sees the program's
 * functions as constants, and it never requires the program, of which Jest's `resetModules` would make a second copy.
 * A library has a plain `require` for each part, which any bundler follows. An executable needs `READ_PART` before it.
 */
export function splitProgram(programName) {
  let homes;
  return {
    name: 'split-program',
    options: (options) => ({ ...options, preserveEntrySignatures: 'allow-extension' }),
    buildEnd() {
      homes = findHomes(this);
    },
    outputOptions: (options) => ({
      ...options,
      chunkFileNames: `${programName}.[name].cjs`,
      // Short names change places between builds and leave a part's length the same, and Deno's code cache has then
      // run the old part against the new program.
      minifyInternalExports: false,
      generatedCode: { symbols: false },
      codeSplitting: {
        includeDependenciesRecursively: false,
        groups: [{ name: (id) => homes.get(id), debugName: 'parts' }],
      },
    }),
    renderChunk(code, chunk, _, { chunks }) {
      const parts = Object.values(chunks).filter(({ isEntry }) => !isEntry);
      if (!chunk.isEntry) return linkPart(code, parts);
      return linkProgram(code, parts, this.getModuleInfo(chunk.facadeModuleId).exports.length > 0);
    },
  };
}

/** The part of each module that is in one. A module that several parts import makes a part with all their names. */
function findHomes(graph) {
  const partAt = (id) => partOf(relative('src', id).replaceAll('\\', '/'));
  const reachedFrom = (starts) => {
    const reached = new Set(starts);
    for (const id of reached) {
      const { importedIds = [], dynamicallyImportedIds = [] } = graph.getModuleInfo(id) ?? {};
      for (const next of [...importedIds, ...dynamicallyImportedIds]) if (!partAt(next)) reached.add(next);
    }
    return reached;
  };
  const ids = [...graph.getModuleIds()];
  const core = reachedFrom(ids.filter((id) => graph.getModuleInfo(id).isEntry));
  const homes = new Map();
  for (const part of [...new Set(ids.map(partAt))].filter(Boolean).sort()) {
    for (const id of reachedFrom(ids.filter((each) => partAt(each) === part)))
      if (!core.has(id)) homes.set(id, homes.has(id) ? `${homes.get(id)}-${part}` : part);
  }
  return homes;
}

function linkProgram(code, parts, isLibrary) {
  const { body, exported } = takeExports(code);
  const opener = (fileName) => (isLibrary ? `() => require("./${fileName}")` : `__readPart("${fileName}")`);
  const files = parts.map(({ name, fileName }) => `${JSON.stringify(name)}: ${opener(fileName)}`);
  const loader = `var __loadedParts = {}, __partFiles = { ${files} };
    function __sharedWithParts() { return { ${exported} }; }
    function __loadPart(name) { return __loadedParts[name] ??= __partFiles[name]()(__sharedWithParts(), __loadPart, ${VERSION}); }\n`;
  const at = body.search(CHUNK_IMPORT);
  const linked = body.slice(0, at) + loader + linkImports(body.slice(at), parts).body;
  return isLibrary ? `${linked}\nmodule.exports = __sharedWithParts();` : linked;
}

function linkPart(code, parts) {
  const { body: rest, exported } = takeExports(code);
  const { body, imported } = linkImports(rest, parts);
  const names = [...imported].map((name) => `${name}: $${name}`);
  return `"use strict";
    module.exports = (function (__program, __loadPart, __version) {
    if (__version !== ${VERSION}) throw new Error("respite was upgraded while it ran. Restart the process.");
    var { ${names} } = __program;\n${body}\nreturn { ${exported} }; });`;
}

function takeExports(code) {
  const exported = [];
  const take = (_, name, local) => exported.push(`${name}: ${local}`) && '';
  return { body: code.replace(EXPORT, take).replace(LIVE_EXPORT, take), exported };
}

/** Rolldown writes another chunk's `name` as `require_chunk.name`. */
function linkImports(code, parts) {
  const partNames = new Map();
  const imported = new Set();
  const body = code
    .replace(CHUNK_IMPORT, (_, variable, file) => {
      if (!variable) return '';
      partNames.set(variable, parts.find(({ fileName }) => fileName === file)?.name);
      return `var ${variable};`;
    })
    .replace(/\b(require_\w+)\.([\w$]+)/g, (reference, variable, name) => {
      const partName = partNames.get(variable);
      if (partName) return `((${variable} ??= __loadPart("${partName}")).${name})`;
      return partNames.has(variable) && imported.add(name) ? `$${name}` : reference;
    });
  return { body, imported };
}
