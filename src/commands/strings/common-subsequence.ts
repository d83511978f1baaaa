/** A stretch that two strings share, by its first offset in each. */
export interface Match {
  readonly inA: number;
  readonly inB: number;
  readonly length: number;
}

/** The bytes that `longestCommonSubsequence` needs. */
export function tableBytes(lengthA: number, lengthB: number): number {
  return (lengthA + 1) * (lengthB + 1) * Uint32Array.BYTES_PER_ELEMENT;
}

/** The stretches that make up a longest common subsequence, the last one first. */
export function longestCommonSubsequence(a: Uint8Array, b: Uint8Array): Match[] {
  // For each pair of prefixes, the length of their longest common subsequence.
  const width = b.length + 1;
  const lengths = new Uint32Array((a.length + 1) * width);
  for (let i = 1; i <= a.length; i++) {
    for (let j = 1, at = i * width + 1; j <= b.length; j++, at++) {
      lengths[at] =
        a[i - 1] === b[j - 1] ? lengths[at - width - 1] + 1 : Math.max(lengths[at - width], lengths[at - 1]);
    }
  }

  const matches: Match[] = [];
  for (let i = a.length, j = b.length; i > 0 && j > 0; ) {
    let length = 0;
    for (; i > 0 && j > 0 && a[i - 1] === b[j - 1]; i--, j--) length++;
    if (length > 0) matches.push({ inA: i, inB: j, length });
    else if (lengths[(i - 1) * width + j] > lengths[i * width + j - 1]) i--;
    else j--;
  }
  return matches;
}
