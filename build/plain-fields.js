import { parseSync, Visitor } from 'rolldown/utils';

/** Users hold objects of these layers, and should not see what is private in them. */
const PUBLIC_LAYERS = /[\\/]src[\\/](server|testing|toolkit)[\\/]/;

/** Most files go into several programs. */
const rewritten = new Map();

/**
 * Turns `#private` members into plain ones, which makes commands a tenth faster.
 *
 * A private field always starts out undefined, so V8 never learns what it holds: every read checks the type again,
 * and every double that is stored is allocated. A plain field that the constructor assigns has a known type.
 */
export function plainFields() {
  return {
    name: 'plain-fields',
    transform: {
      filter: { id: { include: /\.ts$/, exclude: PUBLIC_LAYERS } },
      handler(code, id) {
        if (!rewritten.has(code)) rewritten.set(code, applyEdits(code, editsFor(code, id)));
        return rewritten.get(code);
      },
    },
  };
}

function editsFor(code, id) {
  const edits = [];
  const classes = [];
  const enter = (node) => classes.push(node);
  const leave = () => classes.pop();
  const declares = ({ body }, name) =>
    body.body.some(({ key }) => key?.type === 'PrivateIdentifier' && key.name === name);
  new Visitor({
    ClassDeclaration: enter,
    'ClassDeclaration:exit': leave,
    ClassExpression: enter,
    'ClassExpression:exit': leave,
    // The class's name keeps a subclass's member apart from one of its parent's.
    PrivateIdentifier({ start, end, name }) {
      const owner = classes.findLast((node) => declares(node, name));
      edits.push({ start, end, text: `${name}$${owner.id?.name ?? owner.start}` });
    },
    // Any field that the constructor leaves alone must still exist from the start. Adding it later would change the
    // object's shape, and all code that had been compiled for the old one would be thrown away.
    PropertyDefinition({ key, value, end, declare, definite }) {
      if (value || declare || definite) return;
      const maker = classes.at(-1).body.body.find(({ kind }) => kind === 'constructor');
      const isAssigned = maker?.value.body.body.some(({ expression }) => expression?.left?.property?.name === key.name);
      if (!isAssigned) edits.push({ start: end - 1, end: end - 1, text: ' = undefined' });
    },
  }).visit(parseSync(id, code).program);
  return edits.sort((a, b) => a.start - b.start);
}

function applyEdits(code, edits) {
  return (
    edits.map(({ start, text }, i) => code.slice(edits[i - 1]?.end ?? 0, start) + text).join('') +
    code.slice(edits.at(-1)?.end ?? 0)
  );
}
