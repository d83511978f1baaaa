/** HTML that is safe to place in a page. */
export class Markup {
  readonly source: string;

  constructor(source: string) {
    this.source = source;
  }
}

type Content = string | number | false | Markup | readonly Markup[];

/** A template whose values become text, unless they are Markup already. `false` leaves nothing. */
export function html(parts: TemplateStringsArray, ...values: Content[]): Markup {
  return new Markup(String.raw({ raw: parts }, ...values.map(sourceOf)));
}

function sourceOf(content: Content): string {
  if (content instanceof Markup) return content.source;
  if (typeof content === 'object') return content.map(sourceOf).join('');
  return content === false ? '' : String(content).replace(/[&<>"']/g, (character) => `&#${character.charCodeAt(0)};`);
}
