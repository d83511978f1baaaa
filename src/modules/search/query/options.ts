import type { Config } from '../../../engine/config/config.ts';
import { CommandError } from '../../../protocol/command-error.ts';
import { type ArgReader, shown, unsupported } from '../arg-reader.ts';
import * as settings from '../settings.ts';
import { type Language, languageNamed } from '../text/languages.ts';
import { SCORERS, type ScorerName } from './scorers.ts';
import type { QueryNode } from './tree.ts';

const MAX_DIALECT = 4;
const MAX_TANH_FACTOR = 10_000;

/** The options that decide what a query matches and how that is scored, which all commands with a query share. */
export class QueryOptions {
  dialect: number;
  timeoutMs: number;
  readonly maxExpansions: number;
  readonly minPrefixBytes: number;
  readonly parameters = new Map<string, string>();
  isVerbatim = false;
  dropsStopWords = true;
  language: Language | undefined = undefined;
  slop = -1;
  isInOrder = false;
  keys: string[] | undefined = undefined;
  fieldNames: string[] | undefined = undefined;
  /** Conditions from outside the query's text. */
  readonly filters: QueryNode[] = [];
  scorer: ScorerName = 'BM25STD';
  tanhFactor = 4;
  payload: string | undefined = undefined;

  constructor(config: Config) {
    this.dialect = config.of(settings.defaultDialect).value;
    this.timeoutMs = config.of(settings.timeout).value;
    this.maxExpansions = config.of(settings.maxExpansions).value;
    this.minPrefixBytes = config.of(settings.minPrefix).value;
  }

  /** Reads the next option, if it is one of these. */
  take(reader: ArgReader): boolean {
    if (reader.take('DIALECT')) this.dialect = reader.integer('DIALECT', 1, MAX_DIALECT);
    else if (reader.take('PARAMS')) this.#readParameters(reader.counted('PARAMS'));
    else if (reader.take('TIMEOUT')) this.timeoutMs = reader.integer('TIMEOUT');
    else if (reader.take('VERBATIM')) this.isVerbatim = true;
    else if (reader.take('NOSTOPWORDS')) this.dropsStopWords = false;
    else if (reader.take('LANGUAGE')) this.language = languageNamed(reader.text('LANGUAGE'));
    else if (reader.take('SLOP')) this.slop = reader.integer('SLOP', -1);
    else if (reader.take('INORDER')) this.isInOrder = true;
    else if (reader.take('INKEYS')) this.keys = reader.counted('INKEYS').rest();
    else if (reader.take('INFIELDS')) this.fieldNames = reader.counted('INFIELDS').rest();
    else if (reader.take('SCORER')) this.scorer = reader.oneOf('SCORER', SCORERS);
    else if (reader.take('BM25STD_TANH_FACTOR'))
      this.tanhFactor = reader.integer('BM25STD_TANH_FACTOR', 1, MAX_TANH_FACTOR);
    else if (reader.take('PAYLOAD')) this.payload = reader.text('PAYLOAD');
    else {
      const refused = reader.takeOneOf(['EXPANDER', 'EXPLAINSCORE', 'FORMAT']);
      if (refused) throw unsupported(refused);
      return false;
    }
    return true;
  }

  #readParameters(pairs: ArgReader): void {
    if (pairs.left % 2 !== 0) throw new CommandError('Parameters must be specified in PARAM VALUE pairs');
    while (pairs.left > 0) {
      const name = pairs.text('PARAMS');
      if (this.parameters.has(name)) throw new CommandError(`Duplicate parameter \`${shown(name)}\``);
      this.parameters.set(name, pairs.text('PARAMS'));
    }
  }
}
