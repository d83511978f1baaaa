import type { ModuleId, ModuleInput, ModuleOutput } from '../codec/module-fields.ts';
import type { Argument } from '../codec/resp.ts';
import type { Steps } from '../codec/steps.ts';

/**
 * Data of a feature that belongs to no key, such as the definitions of indexes. It is saved whole at the start of each
 * snapshot, so it must be small. Redis calls this a module's auxiliary data.
 */
export interface AuxiliaryRecord extends ModuleId {
  /** Without data there is no record, so that a Redis without the module can read the file. */
  readonly hasData: boolean;
  save(out: ModuleOutput): void;
  /**
   * Reads a record's fields, and returns what puts them into effect. That is called once the whole file has loaded
   * and its keys are the server's, and never if the load fails.
   */
  load(input: ModuleInput): Steps<() => void>;
  /** The same data as commands for database 0, for an AOF without a preamble. */
  rewrite(): Iterable<readonly Argument[]>;
}
