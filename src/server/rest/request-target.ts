/** What a request's URL says. Its strings are latin1, one character a byte, so that keys may be binary. */
export interface RequestTarget {
  /** `/set/a%2Fb` is `['set', 'a/b']`. */
  readonly path: string[];
  /** `?EX=100&NX` is `['EX', '100', 'NX']`. */
  readonly options: string[];
  /** The value of `_token`. */
  readonly token: string | undefined;
}

/** The URL class is of no use here: it would resolve a key named `..`, and replace bytes that are not UTF-8. */
export function readTarget(url: string): RequestTarget {
  const [pathname, query = ''] = splitOnce(url, '?');
  const path = pathname.split('/').slice(1).map(decodePercents);
  if (path.at(-1) === '') path.pop();
  const parameters = query.split('&').map((parameter) => splitOnce(parameter, '='));
  const options = parameters.filter(([name]) => name !== '_token').flat();
  const token = parameters.find(([name]) => name === '_token')?.[1];
  return {
    path,
    options: options.filter((word) => word !== '').map((word) => decodePercents(word.replaceAll('+', ' '))),
    token: token && decodePercents(token),
  };
}

function splitOnce(text: string, separator: string): string[] {
  const at = text.indexOf(separator);
  return at < 0 ? [text] : [text.slice(0, at), text.slice(at + 1)];
}

function decodePercents(text: string): string {
  return text.replace(/%([0-9a-f]{2})/gi, (_, hex) => String.fromCharCode(Number.parseInt(hex, 16)));
}
