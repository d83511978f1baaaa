export function percentile(values: readonly number[], share: number): number {
  return values.toSorted((a, b) => a - b)[Math.ceil(values.length * share) - 1];
}

/** Of the samples that have the figure, if any has. */
export function medianOf<Name extends string>(
  samples: readonly Partial<Record<Name, number>>[],
  name: Name,
): number | undefined {
  const values = samples.flatMap((sample): number | never[] => sample[name] ?? []);
  return values.length === 0 ? undefined : percentile(values, 0.5);
}
