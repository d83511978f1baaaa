/** The name that was probably meant, if any is only a slip or two away from the given one. */
export function closestName(given: string, names: Iterable<string>): string | undefined {
  const wanted = withoutSeparators(given);
  let allowedEdits = Math.min(3, Math.floor(wanted.length / 3));
  let closest: string | undefined;
  for (const name of names) {
    const candidate = withoutSeparators(name);
    if (Math.abs(candidate.length - wanted.length) > allowedEdits) continue;
    const edits = editsBetween(wanted, candidate);
    if (edits > allowedEdits) continue;
    closest = name;
    allowedEdits = edits - 1;
  }
  return closest;
}

function withoutSeparators(name: string): string {
  return name.toLowerCase().replace(/[-_]/g, '');
}

/** An edit adds, drops or changes a letter, or swaps two neighbours. */
function editsBetween(a: string, b: string): number {
  const rows = [Array.from({ length: b.length + 1 }, (_, j) => j)];
  for (let i = 1; i <= a.length; i++) {
    const row = [i];
    for (let j = 1; j <= b.length; j++) {
      row[j] = Math.min(rows[i - 1][j] + 1, row[j - 1] + 1, rows[i - 1][j - 1] + Number(a[i - 1] !== b[j - 1]));
      if (i > 1 && j > 1 && a[i - 1] === b[j - 2] && a[i - 2] === b[j - 1])
        row[j] = Math.min(row[j], rows[i - 2][j - 2] + 1);
    }
    rows.push(row);
  }
  return rows[a.length][b.length];
}
