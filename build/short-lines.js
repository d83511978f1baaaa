import { parseSync, Visitor } from 'rolldown/utils';

const LINE_CHARS = 100;

/**
 * Breaks minified code into short lines, between statements, members and elements. For an uncaught error Node prints the
 * whole line that made it. Leaving all white space in would do too, but makes the package larger and slower to load.
 */
export function shortLines() {
  return {
    name: 'short-lines',
    generateBundle(_, bundle) {
      for (const chunk of Object.values(bundle)) if (chunk.type === 'chunk') chunk.code = breakLines(chunk.code);
    },
  };
}

function breakLines(code) {
  const starts = [];
  const note = (nodes) => starts.push(...nodes.map(({ start }) => start));
  const noteBody = ({ body }) => note(body);
  new Visitor({
    Program: noteBody,
    BlockStatement: noteBody,
    ClassBody: noteBody,
    IfStatement: ({ alternate }) => note(alternate ? [alternate] : []),
    ArrayExpression: ({ elements }) => note(elements.filter(Boolean)),
    SwitchStatement: ({ cases }) => note(cases),
    ObjectExpression: ({ properties }) => note(properties),
  }).visit(parseSync('chunk.js', code).program);
  const lines = [];
  let lineStart = 0;
  for (const start of starts.sort((a, b) => a - b)) {
    if (start - lineStart < LINE_CHARS) continue;
    lines.push(code.slice(lineStart, start));
    lineStart = start;
  }
  return [...lines, code.slice(lineStart)].join('\n');
}
