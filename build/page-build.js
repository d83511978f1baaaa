import { readFileSync } from 'node:fs';
import { build } from 'rolldown';
import { licences } from './licences.js';

/**
 * A web page's code as one minified ES module, and the style sheets that it imports as one text, in the order of their
 * imports. TSX is compiled as the nearest tsconfig.json says.
 */
export async function buildPage(input) {
  const sheets = [];
  const styleSheets = {
    name: 'style-sheets',
    load: { filter: { id: /\.css$/ }, handler: () => ({ code: '', moduleType: 'js' }) },
    buildEnd() {
      const seen = new Set();
      const visit = (id) => {
        if (seen.has(id)) return;
        seen.add(id);
        if (id.endsWith('.css')) sheets.push(readFileSync(id, 'utf8'));
        else this.getModuleInfo(id)?.importedIds.forEach(visit);
      };
      for (const id of this.getModuleIds()) if (this.getModuleInfo(id).isEntry) visit(id);
    },
  };
  const { output } = await build({
    input,
    platform: 'browser',
    plugins: [styleSheets, licences()],
    write: false,
    output: { minify: true, comments: false, codeSplitting: false },
  });
  return { script: output[0].code, style: sheets.join('\n') };
}
