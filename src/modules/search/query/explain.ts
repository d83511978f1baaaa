import type { SearchIndex } from '../index/search-index.ts';
import { stemOf } from '../text/languages.ts';
import type { QueryOptions } from './options.ts';
import type { Attributes, QueryNode, QueryTree, Scope, Spelling, VectorQuery } from './tree.ts';

const GROUP_NAMES = { and: 'INTERSECT', or: 'UNION', phrase: 'EXACT' };

/** The lines of FT.EXPLAIN. */
export function explain({ root, nearest }: QueryTree, index: SearchIndex, options: QueryOptions): string[] {
  const linesOf = (node: QueryNode): string[] => withAttributes(plainLinesOf(node), node);

  const plainLinesOf = (node: QueryNode): string[] => {
    switch (node.kind) {
      case 'all':
        return ['<WILDCARD>'];
      case 'nothing':
        return ['<empty>'];
      case 'text': {
        const forms = [spell(node.spelling), ...expansionsOf(node.spelling, index, options)];
        const lines = forms.map((form) => labelOf(node.scope) + form);
        return lines.length === 1 ? lines : block(`${labelOf(node.scope)}UNION {`, lines);
      }
      case 'and':
      case 'or':
      case 'phrase':
        return block(`${labelOf(node.scope)}${GROUP_NAMES[node.kind]} {`, node.children.flatMap(linesOf));
      case 'not':
      case 'optional':
        return block(`${node.kind.toUpperCase()}{`, linesOf(node.child));
      case 'tags':
        return block(`TAG:@${node.field.name} {`, node.spellings.map(spell));
      case 'missing':
        return [`ISMISSING{${node.field.name}}`];
      case 'range': {
        const [from, to] = [node.min, node.max].map(({ isExclusive }) => (isExclusive ? '<' : '<='));
        return [`NUMERIC {${fixed(node.min.value)} ${from} @${node.field.name} ${to} ${fixed(node.max.value)}}`];
      }
      case 'circle': {
        const { field, centre, radius, unit } = node;
        return [
          `GEO ${field.name}:{${fixed(centre.longitude)},${fixed(centre.latitude)} --> ${fixed(radius)} ${unit}}`,
        ];
      }
      case 'within':
        return [`VECTOR {Vectors that are within ${node.radius} distance radius from ${describe(node)}}`];
    }
  };

  if (!nearest) return linesOf(root);
  const search = `{K=${nearest.count} nearest vectors to ${describe(nearest)}}`;
  return root.kind === 'all' ? [`VECTOR ${search}`] : block('VECTOR {', linesOf(root), `} => ${search}`);
}

function block(opening: string, lines: readonly string[], closing = '}'): string[] {
  return [opening, ...lines.map((line) => `  ${line}`), closing];
}

function withAttributes(lines: string[], { weight, slop, isInOrder }: Attributes): string[] {
  const given = Object.entries({ weight, slop, inorder: isInOrder }).filter(([, value]) => value !== undefined);
  if (given.length > 0)
    lines[lines.length - 1] += ` => { ${given.map(([name, value]) => `$${name}: ${value}; `).join('')}}`;
  return lines;
}

function labelOf(scope: Scope): string {
  return scope ? `@${scope.map(({ name }) => name).join('|') || 'NULL'}:` : '';
}

function spell({ form, text }: Spelling): string {
  if (form === 'word' || form === 'exact') return text === '' ? '""' : text;
  const [before, after] = [form === 'suffix' || form === 'infix', form === 'prefix' || form === 'infix'];
  return `${form.toUpperCase()}{${before ? '*' : ''}${text}${after ? '*' : ''}}`;
}

function expansionsOf({ form, text }: Spelling, { schema, synonyms }: SearchIndex, options: QueryOptions): string[] {
  if (form !== 'word' || options.isVerbatim) return [];
  const stem = stemOf(text, options.language ?? schema.definition.language);
  const groups = Array.from(synonyms.groupsByWord.get(text) ?? [], (group) => `~${group}`);
  return [...groups, `+${stem}`, ...(stem === text ? [] : [stem])].map((expansion) => `${expansion}(expanded)`);
}

function describe({ parameter, field, efRuntime, distanceName }: VectorQuery): string {
  const ef = efRuntime === undefined ? '' : `, EF_RUNTIME = ${efRuntime}`;
  const name = distanceName === undefined ? '' : `, yields distance as \`${distanceName}\``;
  return `\`$${parameter}\` in vector index associated with field @${field.name}${ef}${name}`;
}

function fixed(value: number): string {
  return Number.isFinite(value) ? value.toFixed(6) : value > 0 ? 'inf' : '-inf';
}
