/** One way to call a command: keywords and placeholders, where a nested list is repeated. */
export type Form = (string | string[])[];

type Node = string | { readonly isOptional: boolean; readonly branches: Node[][] };

/**
 * The forms of a syntax such as "key [NX | XX] member [member ...]". The first has only what is required, and each
 * other takes one more option or another branch.
 */
export function formsOf(syntax: string): Form[] {
  const tokens = syntax.match(/\.\.\.|[[\]<>|]|[^\s[\]<>|]+/g) ?? [];
  return parseBranches(tokens).flatMap(formsOfSequence);
}

export function isKeyword(word: string): boolean {
  return !/[a-z]/.test(word);
}

function parseBranches(tokens: string[]): Node[][] {
  const branches: Node[][] = [[]];
  for (let token = tokens.shift(); token && token !== ']' && token !== '>'; token = tokens.shift()) {
    if (token === '|') branches.push([]);
    else if (token !== '[' && token !== '<') branches.at(-1).push(token);
    else branches.at(-1).push({ isOptional: token === '[', branches: parseBranches(tokens) });
  }
  return branches;
}

function formsOfSequence(nodes: Node[]): Form[] {
  if (nodes.at(-1) === '...') return formsOfSequence(nodes.slice(0, -1)).map((form) => [form.flat()]);
  const choices = nodes.map(formsOfNode);
  const formWith = (place: number, choice: Form) => choices.flatMap(([plain], at) => (at === place ? choice : plain));
  const others = choices.flatMap((forms, place) => forms.slice(1).map((choice) => formWith(place, choice)));
  return [formWith(-1, []), ...others].map(joinRepeats);
}

function formsOfNode(node: Node): Form[] {
  if (typeof node === 'string') return [[node]];
  // Of a choice between mere keywords, such as units, the first stands for all.
  const areKeywords = node.branches.flat().every((part) => typeof part === 'string' && isKeyword(part));
  const forms = node.branches.slice(0, areKeywords ? 1 : undefined).flatMap(formsOfSequence);
  // A repeat is what this is all about, so no form leaves one out.
  const isRepeat = node.branches.every((branch) => branch.at(-1) === '...');
  return node.isOptional && !isRepeat ? [[], ...forms] : forms;
}

/** In "key [key ...]" the first key belongs to the repeat. */
function joinRepeats(form: Form): Form {
  const joined: Form = [];
  for (const part of form) {
    if (Array.isArray(part) && joined.slice(-part.length).join() === part.join()) joined.length -= part.length;
    joined.push(part);
  }
  return joined;
}
