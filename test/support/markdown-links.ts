import { existsSync, readFileSync } from 'node:fs';
import { dirname, join, relative, resolve } from 'node:path';

const withoutBlocks = (path: string) => readFileSync(path, 'utf8').replace(/^ *```.*?^ *```/gms, '');

/** The anchors that GitHub and npm make for a page's headings. A repeated heading gets a number. */
function anchorsOf(path: string): string[] {
  const counts = new Map<string, number>();
  return Array.from(withoutBlocks(path).matchAll(/^#+ (.*)/gm), ([, heading]) => {
    const anchor = heading
      .trim()
      .toLowerCase()
      .replace(/\]\(.*?\)|[^\p{L}\p{N} _-]/gu, '')
      .replaceAll(' ', '-');
    const count = counts.get(anchor) ?? 0;
    counts.set(anchor, count + 1);
    return count === 0 ? anchor : `${anchor}-${count}`;
  });
}

/** The targets of a page's links and images, except those on the web. */
export function linksOf(path: string): string[] {
  const prose = withoutBlocks(path).replace(/`[^`\n]*`/g, '');
  const links = prose.matchAll(/\]\(([^)\s]+)|\b(?:src|href)="([^"]+)/g);
  return Array.from(links, ([, inMarkdown, inHtml]) => inMarkdown ?? inHtml).filter((link) => !/^[a-z]+:/.test(link));
}

/** The links in these pages that lead to no file under `root`, or to no heading, each as `page: link`. */
export function brokenLinks(root: string, pages: string[]): string[] {
  return pages.flatMap((page) => {
    const path = join(root, page);
    const isBroken = (link: string) => {
      const [file, anchor] = decodeURI(link).split('#');
      const target = file ? resolve(dirname(path), file) : path;
      if (relative(root, target).startsWith('..') || !existsSync(target)) return true;
      return anchor !== undefined && target.endsWith('.md') && !anchorsOf(target).includes(anchor);
    };
    return linksOf(path)
      .filter(isBroken)
      .map((link) => `${page}: ${link}`);
  });
}
