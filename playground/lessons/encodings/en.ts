import type { LessonText } from '../lesson.ts';

const labels = {
  noKeys: 'The server has no keys yet.',
  size: (length: number, bytes: number) => `length ${length} · ${bytes} bytes`,
  pack: 'One block of memory',
  header: 'header',
  table: 'Hash table',
  bucket: (index: number) => `bucket ${index}`,
  chain: 'A chain of listpacks',
  growth: 'MEMORY USAGE in bytes, after each change',
};

export type Labels = typeof labels;

export const en: LessonText<Labels> = {
  name: 'Encodings',
  title: 'Types and encodings',
  help: 'The picture reads each value’s bytes from the server’s memory. It draws strings, lists, sets, hashes and sorted sets.',
  steps: [
    {
      title: 'A set of integers is an array',
      intro:
        'A type says what a key can do, and an encoding says how it is stored. The server picks the cheapest encoding that fits the value, and your commands work the same on all of them. Start with a set of three small integers.',
      outcome:
        'The set is an `intset`: a sorted array that is searched by bisection. The members went in as 30, 10, 20 and lie in order, at two bytes each. The header holds that width and the count.',
      experiment: 'Add 70000 to the first line. It does not fit in two bytes, so every member is widened to four.',
    },
    {
      title: 'Text makes it a listpack',
      intro:
        'An intset can hold only integers. When a word arrives, the server rewrites the whole set in the next encoding.',
      outcome:
        'A `listpack` is one block of memory with the elements end to end, and no pointers. A small integer takes one byte, and `tea` takes a byte for its length and three for its letters. A lookup reads from the start, which is quick while the block is small.',
      experiment:
        'Add a member of more than 64 characters. That is over `set-max-listpack-value`, and the set skips ahead to a table.',
    },
    {
      title: 'Growth makes it a table',
      intro:
        'A set stays a listpack up to 128 members. This step lowers that limit to 12, so that you can see the whole set when it crosses it. Watch the thirteenth member arrive.',
      outcome:
        'The set became a `hashtable`, and its size jumped. That memory buys speed: a lookup now hashes the member and reads one bucket, however large the set is. In respite a bucket has seven slots, and the table splits one bucket at a time as it grows.',
      experiment: 'Delete the first line, and change `9 SADD` to `130 SADD` to cross the real limit.',
    },
    {
      title: 'There is no way back',
      intro: 'Remove the new members, so that the set is small again. Then build a second set from it.',
      outcome:
        'Both sets have the same five members, but `tags` is still a table. Converting back would make a set that hovers near the limit pay again and again. It becomes compact only when it is rebuilt, as by a restart.',
      experiment: 'Replace the `SUNIONSTORE` line with `COPY tags tags:rebuilt`. A copy keeps the encoding.',
    },
    {
      title: 'The other types do the same',
      intro:
        'Hashes, sorted sets and lists start as listpacks too. Here a list’s listpack is limited to four elements, in place of 8 KB.',
      outcome:
        'A hash alternates fields and values. A sorted set alternates members and scores, in order of score. A long list becomes a `quicklist`, a chain of listpacks, so that a push or a pop touches only the one at its end.',
      experiment:
        'Replace `Ada` and `bob` with more than 64 characters each. The hash becomes a `hashtable`, and the sorted set a `skiplist`, whose table you see here.',
    },
  ],
  labels,
};
