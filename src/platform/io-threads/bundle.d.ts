/** A module and all that it imports, as the text of one script. `build/bundle-import.js` provides it. */
declare module '*?bundle' {
  const source: string;
  export default source;
}

/** A page's entry and all that it imports, as one script and one style sheet. */
declare module '*?page' {
  const page: { readonly script: string; readonly style: string };
  export default page;
}
