import { parseSync } from 'rolldown/utils';

/** A longer body would make the program grow by more than its call saves. */
const MAX_BODY_CHARS = 90;
const NAMING_KEYS = ['key', 'property', 'label'];
const ARITHMETIC = ['Identifier', 'Literal', 'ParenthesizedExpression', 'BinaryExpression', 'UnaryExpression'];
const READING = [...ARITHMETIC, 'MemberExpression', 'ThisExpression'];
const ACCESSING = [...ARITHMETIC, 'MemberExpression', 'CallExpression'];

/**
 * Writes numeric constants and one-expression functions, such as `pageOf(pointer)`, out where they are used.
 *
 * The source names every field of a packed layout. V8 would inline those names too, but only after it has run and
 * compiled each by itself, and only within a budget, which they use up. This saves 3% of the executable's CPU,
 * fresh or warm, and 5% of an embedded server's.
 */
export function inlineAccessors() {
  return { name: 'inline-accessors', renderChunk: (code) => new Chunk(code).render() };
}

class Chunk {
  #constants = new Map();
  #accessors = new Map();

  constructor(code) {
    this.code = code;
    const { program } = parseSync('chunk.js', code);
    // Some programs are wrapped in a function that is called at once.
    this.top = program.body.at(-1)?.expression?.callee?.expression?.body ?? program;
    for (const statement of this.top.body) {
      if (statement.type === 'FunctionDeclaration') this.#noteAccessor(statement);
      if (statement.type === 'VariableDeclaration') for (const each of statement.declarations) this.#noteConstant(each);
    }
  }

  render() {
    // A chunk's exports are expression statements, and other plugins look for their names.
    const text = this.#splice(this.top, (statement) =>
      statement.type === 'ExpressionStatement'
        ? this.#source(statement)
        : this.#render(statement, { locals: localsOf(statement), bound: new Map() }),
    );
    return this.code.slice(0, this.top.start) + text + this.code.slice(this.top.end);
  }

  /** The bundler has made every `const` a `var`, so a constant is known by its capitals. */
  #noteConstant({ id, init }) {
    if (!init || !/^[A-Z][A-Z\d_$]*$/.test(id.name ?? '')) return;
    const isKnown = ({ type, name, value }) =>
      type === 'Identifier' ? this.#constants.has(name) : type !== 'Literal' || typeof value === 'number';
    if (!consistsOf(init, ARITHMETIC) || !nodesIn(init).every(isKnown)) return;
    const value = Function(`return ${this.#render(init, { locals: new Set(), bound: new Map() })}`)();
    if (Number.isSafeInteger(value) && !Object.is(value, -0)) this.#constants.set(id.name, `(${value})`);
  }

  #noteAccessor({ id, params, body: { body }, generator, async }) {
    const expression = body.length === 1 && body[0].type === 'ReturnStatement' && body[0].argument;
    if (!expression || generator || async || params.some(({ type }) => type !== 'Identifier')) return;
    if (expression.end - expression.start > MAX_BODY_CHARS || !consistsOf(expression, ACCESSING)) return;
    const names = params.map(({ name }) => name);
    const nodes = nodesIn(expression);
    if (nodes.some(({ name, callee }) => name === 'arguments' || names.includes(callee?.name))) return;
    this.#accessors.set(id.name, { names, expression, nodes });
  }

  /** `locals` hide the chunk's names. `bound` has the arguments of the accessor that is being written out. */
  #render(node, scope) {
    if (node.type === 'Identifier') {
      const constant = scope.locals.has(node.name) ? undefined : this.#constants.get(node.name);
      return scope.bound.get(node.name)?.text ?? constant ?? node.name;
    }
    if (node.shorthand) return this.#source(node);
    const expanded = node.type === 'CallExpression' && this.#expand(node, scope);
    return (
      expanded || this.#splice(node, (child) => (child === node.id ? this.#source(child) : this.#render(child, scope)))
    );
  }

  #expand({ callee, arguments: given }, scope) {
    const accessor = this.#accessors.get(callee.name);
    if (!accessor || scope.locals.has(callee.name) || given.length !== accessor.names.length) return undefined;
    const { names, expression, nodes } = accessor;
    if (nodes.some(({ name }) => scope.locals.has(name) && !names.includes(name))) return undefined;
    const bound = new Map();
    for (const [index, name] of names.entries()) {
      const argument = given[index];
      const isPlain =
        argument.type === 'Literal' ||
        (argument.type === 'Identifier' && scope.bound.get(argument.name)?.isPlain !== false);
      if (!isPlain && !mayMove(argument, name, accessor)) return undefined;
      bound.set(name, { isPlain, text: `(${this.#render(argument, scope)})` });
    }
    return `(${this.#render(expression, { locals: scope.locals, bound })})`;
  }

  #splice(node, renderChild) {
    let text = '';
    let at = node.start;
    for (const child of childrenOf(node).sort((a, b) => a.start - b.start)) {
      text += this.code.slice(at, child.start) + renderChild(child);
      at = child.end;
    }
    return text + this.code.slice(at, node.end);
  }

  #source({ start, end }) {
    return this.code.slice(start, end);
  }
}

/**
 * Whether an argument that is more than a name can be evaluated where the accessor uses it: just once, before any call
 * has returned, and without effects that another argument could see.
 */
function mayMove(argument, name, { names, nodes }) {
  const uses = nodes.filter((node) => node.name === name);
  if (uses.length !== 1 || nodes.some(({ type, end }) => type === 'CallExpression' && end <= uses[0].start))
    return false;
  return (
    consistsOf(argument, READING) ||
    (names.length === 1 && argument.type !== 'SpreadElement' && nodes.every(({ type }) => ARITHMETIC.includes(type)))
  );
}

/** Without the names of members and labels, which refer to no variable. */
function childrenOf(node) {
  const children = [];
  for (const key in node) {
    const child = node[key];
    if (typeof child !== 'object' || (!node.computed && NAMING_KEYS.includes(key))) continue;
    if (Array.isArray(child)) children.push(...child.filter(Boolean));
    else if (child?.type) children.push(child);
  }
  return children;
}

function nodesIn(node, found = []) {
  found.push(node);
  for (const child of childrenOf(node)) nodesIn(child, found);
  return found;
}

function consistsOf(node, types) {
  return nodesIn(node).every(({ type }) => types.includes(type));
}

/** Every name that is declared anywhere inside a top-level statement. */
function localsOf(statement) {
  const own = statement.declarations ?? [statement];
  const patterns = nodesIn(statement).flatMap((node) =>
    [own.includes(node) ? [] : (node.id ?? []), node.param ?? [], node.params ?? []].flat(),
  );
  return new Set(patterns.flatMap((pattern) => nodesIn(pattern).flatMap(({ name }) => name ?? [])));
}
