/** `build/page-build.js` gathers the style sheets that a page imports. */
declare module '*.css' {}
