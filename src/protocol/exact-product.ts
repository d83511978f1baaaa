const SPLITTER = 2 ** 27 + 1;

/** What rounding took from `a * b`, by Dekker's method. */
export function productError(a: number, b: number): number {
  const aHigh = a * SPLITTER - (a * SPLITTER - a);
  const bHigh = b * SPLITTER - (b * SPLITTER - b);
  const aLow = a - aHigh;
  const bLow = b - bHigh;
  return aHigh * bHigh - a * b + aHigh * bLow + aLow * bHigh + aLow * bLow;
}

/** What rounding took from `a * b + c`, computed in that order. */
export function productSumError(a: number, b: number, c: number): number {
  const product = a * b;
  const sum = product + c;
  const taken = sum - product;
  return product - (sum - taken) + (c - taken) + productError(a, b);
}
