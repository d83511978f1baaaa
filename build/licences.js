import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';

const PACKAGE_FOLDER = /^.*[\\/]node_modules[\\/]((?:@[^\\/]+[\\/])?[^\\/]+)/;

/** Ends each chunk with the licences of the libraries in it, as the kind of comment that bundlers keep. */
export function licences() {
  return {
    name: 'licences',
    generateBundle(_, bundle) {
      for (const chunk of Object.values(bundle)) {
        const matches = (chunk.moduleIds ?? []).map((id) => PACKAGE_FOLDER.exec(id)).filter(Boolean);
        for (const [folder, name] of new Map(matches)) {
          const file = readdirSync(folder).find((each) => /^licen[cs]e/i.test(each));
          if (!file) this.error(`${name} is bundled, but has no licence file`);
          chunk.code += `\n/*! ${name}\n\n${readFileSync(join(folder, file), 'utf8').replaceAll('*/', '* /')}*/\n`;
        }
      }
    },
  };
}
