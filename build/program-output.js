import { READ_PART } from './split-program.js';

// Each program, and each of its parts, is one function's scope. V8 takes what is declared there as constant, where it
// would load and check a module's top-level functions on every call. A `var` also spares it the test for use before
// definition. Only comments and spaces are minified away, so stack traces keep their names.
export const PROGRAM_OUTPUT = {
  format: 'cjs',
  strict: true,
  topLevelVar: true,
  codeSplitting: false,
  dynamicImportInCjs: false,
  comments: false,
  minify: { compress: false, mangle: false, codegen: { removeWhitespace: true } },
};

/** For a program that is not loaded as a CommonJS module, which is a function already. */
export const IN_A_FUNCTION = { intro: '(function () {', outro: '})();' };

const inEntry = (text) => (chunk) => (chunk.isEntry ? text : '');

/** For a program whose own file Node runs as an ES module, while its parts are CommonJS. */
export const AS_ES_MODULE = {
  postBanner: inEntry(READ_PART),
  intro: inEntry(IN_A_FUNCTION.intro),
  outro: inEntry(IN_A_FUNCTION.outro),
};
