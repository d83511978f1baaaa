import { double, type ReplyTree, writeTree } from '../../../commands/reply-tree.ts';
import { type CommandSpec, command } from '../../../engine/dispatch/command.ts';
import { Slice } from '../../../protocol/slice.ts';
import type { Contents } from '../index/contents.ts';
import type { Failures } from '../index/search-index.ts';
import { type Definition, FIELD_FLAGS, type Field } from '../schema/definition.ts';
import { indexCursorLimit } from '../settings.ts';
import { keyFilter, type SearchParts } from './access.ts';
import { writeName } from './results.ts';

type Fields = Record<string, ReplyTree | undefined>;

const name =
  (text: string): ReplyTree =>
  (reply) =>
    writeName(reply, text);
const optionalName = (text: string | undefined): ReplyTree | undefined => (text === undefined ? undefined : name(text));
const megabytes = (bytes: number): ReplyTree => double(bytes / 2 ** 20);

/** A map whose keys are simple strings. In RESP2 its flags follow it bare. */
function record(fields: Fields, flags?: readonly string[]): ReplyTree {
  return (reply) => {
    const entries = Object.entries({ ...fields, flags: reply.protocol === 3 ? flags?.map(name) : undefined });
    const pairs = entries.flatMap(([key, value]) => (value === undefined ? [] : [name(key), value]));
    const parts = reply.protocol === 3 ? pairs : [...pairs, ...(flags ?? []).map(name)];
    if (reply.protocol === 3) reply.map(parts.length / 2);
    else reply.array(parts.length);
    for (const part of parts) writeTree(reply, part);
  };
}

export function infoCommand(parts: SearchParts): CommandSpec {
  const { catalog, config } = parts;
  return command({
    name: 'ft.info',
    summary: 'Describe an index.',
    syntax: 'index',
    since: '8.0.0',
    arity: 2,
    flags: ['readonly'],
    run(call) {
      const index = catalog.expect(call.args.text(1));
      // It reports a scan's progress instead of waiting for it.
      if (catalog.upkeep.hurry(index)) catalog.upkeep.catchUp(index, call.time.nowMs);
      const { definition } = index.schema;
      const allows = keyFilter(parts, call, 'access');
      const errorsOf = (field?: Field): Fields => describeFailures(index.failures.get(field?.name), allows);
      const { cursors } = catalog;
      const info = record({
        index_name: name(index.name),
        index_options: [...definition.flags].filter((flag) => flag !== 'SKIPINITIALSCAN').map(name),
        index_definition: describeDefinition(definition),
        attributes: definition.fields.map(describeField),
        ...describeContents(index.contents),
        hash_indexing_failures: index.failures.get(undefined)?.count ?? 0,
        total_indexing_time: double(index.indexingMs),
        indexing: Number(index.isScanning),
        percent_indexed: double(index.scannedShare),
        number_of_uses: ++index.useCount,
        cleaning: Number(index.contents.needsSweep),
        gc_stats: record({ total_cycles: double(index.contents.sweepCount) }),
        cursor_stats: record({
          global_idle: cursors.size,
          global_total: cursors.size,
          index_capacity: config.of(indexCursorLimit).value,
          index_total: cursors.countFor(index),
        }),
        stopwords_list: definition.stopWords,
        dialect_stats: record(
          Object.fromEntries([1, 2, 3, 4].map((n) => [`dialect_${n}`, Number(index.dialects.has(n))])),
        ),
        'Index Errors': record({ ...errorsOf(), 'background indexing status': name('OK') }),
        'field statistics': definition.fields.map((field) =>
          record({
            identifier: name(field.identifier),
            attribute: name(field.name),
            'Index Errors': record(errorsOf(field)),
          }),
        ),
      });
      writeTree(call.reply, info);
    },
  });
}

function describeDefinition(definition: Definition): ReplyTree {
  return record({
    key_type: name(definition.keyType),
    prefixes: definition.prefixes.map(name),
    filter: optionalName(definition.filter),
    default_language: definition.language === 'english' ? undefined : name(definition.language),
    language_field: optionalName(definition.languageField),
    default_score: double(definition.score),
    score_field: optionalName(definition.scoreField),
    payload_field: optionalName(definition.payloadField),
    indexes_all: name(String(definition.indexesAll)),
  });
}

function describeField(field: Field): ReplyTree {
  const { type, vector } = field;
  const graph = vector?.algorithm === 'HNSW' ? vector : undefined;
  const fields = {
    identifier: name(field.identifier),
    attribute: name(field.name),
    type: name(type),
    WEIGHT: type === 'TEXT' ? double(field.weight) : undefined,
    SEPARATOR: type === 'TAG' ? name(field.separator) : undefined,
    algorithm: optionalName(vector?.algorithm),
    data_type: optionalName(vector?.type),
    dim: vector?.dimensions,
    distance_metric: optionalName(vector?.metric),
    M: graph?.m,
    ef_construction: graph?.efConstruction,
  };
  return record(
    fields,
    FIELD_FLAGS.filter((flag) => field.flags.has(flag)),
  );
}

function describeContents({
  documents,
  deadlines,
  postings,
  words,
  missing,
  tags,
  numbers,
  vectors,
}: Contents): Fields {
  const sum = (parts: Iterable<{ bytes: number }>): number => [...parts].reduce((total, { bytes }) => total + bytes, 0);
  const sizes = {
    inverted: postings.bytes + sum([missing, ...numbers.values()]),
    vectors: sum(vectors.values()),
    records: documents.recordBytes,
    keys: documents.tableBytes + deadlines.bytes,
    tags: sum(tags.values()),
    words: words.bytes,
  };
  return {
    num_docs: documents.count,
    max_doc_id: documents.end - 1,
    num_terms: words.lists.size,
    num_records: postings.entryCount,
    inverted_sz_mb: megabytes(sizes.inverted),
    vector_index_sz_mb: megabytes(sizes.vectors),
    total_inverted_index_blocks: postings.blockCount,
    // Positions are a part of the inverted index here, and sort keys of the documents' table.
    offset_vectors_sz_mb: megabytes(0),
    doc_table_size_mb: megabytes(sizes.records),
    sortable_values_size_mb: megabytes(0),
    key_table_size_mb: megabytes(sizes.keys),
    tag_overhead_sz_mb: megabytes(sizes.tags),
    text_overhead_sz_mb: megabytes(sizes.words),
    total_index_memory_sz_mb: megabytes(Object.values(sizes).reduce((total, bytes) => total + bytes)),
    geoshapes_sz_mb: megabytes(0),
    records_per_doc_avg: double(postings.entryCount / documents.count),
    bytes_per_record_avg: double(postings.bytes / postings.entryCount),
    offsets_per_term_avg: double(NaN),
    offset_bits_per_record_avg: double(NaN),
  };
}

function describeFailures(failures: Failures | undefined, allows: ((key: Slice) => boolean) | undefined): Fields {
  // The message quotes the key's value.
  const last = failures?.last && (allows?.(Slice.of(failures.last.key)) ?? true) ? failures.last : undefined;
  return {
    'indexing failures': failures?.count ?? 0,
    'last indexing error': name(last?.message ?? 'N/A'),
    'last indexing error key': last?.key ?? 'N/A',
  };
}
