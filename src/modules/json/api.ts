// For other modules, which read documents and never change them.
export type { Json } from './document.ts';
export { isStatic, type JsonPath } from './path/path.ts';
export { STOP } from './path/selection.ts';
export { compilePath } from './path/syntax.ts';
export type { JsonKind, JsonNode } from './storage/node.ts';
export { JsonType } from './type.ts';
