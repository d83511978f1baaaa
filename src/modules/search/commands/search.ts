import type { Call } from '../../../engine/dispatch/call.ts';
import { type CommandSpec, command } from '../../../engine/dispatch/command.ts';
import { ArgReader, unsupported } from '../arg-reader.ts';
import { explain } from '../query/explain.ts';
import { parseQuery } from '../query/parser.ts';
import { Query } from '../query/query.ts';
import { access, queriedIndex, type SearchParts } from './access.ts';
import { HitWriter } from './hit-writer.ts';
import { findHits } from './hits.ts';
import { writeName } from './results.ts';
import { SearchRequest } from './search-request.ts';

export function searchCommands(parts: SearchParts): CommandSpec[] {
  const search = command({
    name: 'ft.search',
    summary: 'Find the documents that match a query.',
    syntax:
      'index query [NOCONTENT] [VERBATIM] [NOSTOPWORDS] [WITHSCORES] [WITHPAYLOADS] [WITHSORTKEYS] [FILTER field min max] [INKEYS count name [name ...]] [INFIELDS count field [field ...]] [RETURN count field [field ...]] [SUMMARIZE] [HIGHLIGHT] [SLOP slop] [INORDER] [TIMEOUT milliseconds] [LANGUAGE language] [SCORER scorer] [SORTBY field [ASC | DESC]] [LIMIT offset num] [PARAMS count name value [name value ...]] [DIALECT dialect]',
    since: '8.0.0',
    arity: -3,
    flags: ['readonly'],
    run(call) {
      const index = queriedIndex(parts, call);
      const request = new SearchRequest(new ArgReader(call.args, 3), index.schema, parts.config);
      const ready = access(parts, call, index);
      if (!ready) return;
      const query = new Query(ready, call.args.text(2), request.query, (request.tags ?? request.summary) !== undefined);
      const { hits, total } = findHits(query, request, call.heap);
      new HitWriter(call, query, request).write(hits, total);
    },
  });

  const planOf = (call: Call): string[] => {
    const index = queriedIndex(parts, call);
    const { query: options } = new SearchRequest(new ArgReader(call.args, 3), index.schema, parts.config);
    return [...explain(parseQuery(call.args.text(2), index.schema, options, call.heap), index, options), ''];
  };

  const explainText = command({
    name: 'ft.explain',
    summary: 'Show how a query is understood.',
    syntax: 'index query [DIALECT dialect]',
    since: '8.0.0',
    arity: -3,
    flags: ['readonly'],
    run: (call) => call.reply.text(planOf(call).join('\n')),
  });

  const explainLines = command({
    ...explainText,
    name: 'ft.explaincli',
    summary: 'Show how a query is understood, as a list of lines.',
    run(call) {
      const lines = planOf(call);
      call.reply.array(lines.length);
      for (const line of lines) writeName(call.reply, line);
    },
  });

  return [search, explainText, explainLines, refused('ft.hybrid', '8.4.0'), refused('ft.profile', '8.0.0')];
}

function refused(name: string, since: string): CommandSpec {
  return command({
    name,
    summary: 'Always fails: respite does not have it.',
    syntax: 'index [arg ...]',
    since,
    arity: -2,
    flags: ['readonly'],
    run() {
      throw unsupported(name.toUpperCase());
    },
  });
}
