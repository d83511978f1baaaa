/** A module and all that it imports, as the text of one script. `build/bundle-import.js` provides it. */
declare module '*?bundle' {
  const source: string;
  export default source;
}
