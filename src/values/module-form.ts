import { RdbType } from '../codec/codes.ts';
import { type ModuleId, type ModuleInput, ModuleOutput } from '../codec/module-fields.ts';
import { demand } from '../codec/rdb-error.ts';
import type { Walk } from '../structures/arena/evacuation.ts';
import type { Loader, RdbForm, Writer } from './value-type.ts';

/** The fields of a module's value, between its ID and its end tag. */
export interface ModuleFields<V> extends ModuleId {
  /** The format versions that `load` reads. By default, only the one that `save` writes. */
  readonly loadedVersions?: readonly number[];
  readonly save: Writer<V, ModuleOutput>;
  readonly load: Loader<V, ModuleInput>;
}

/** The RDB form of a type that Redis has as a module. */
export function moduleForm<V>(fields: ModuleFields<V>): RdbForm<V> {
  const { name, version, loadedVersions = [version] } = fields;
  return {
    typeOf: () => RdbType.module,
    save(value, rdb, freezer) {
      const out = new ModuleOutput(rdb, fields);
      return endAfter(fields.save(value, out, freezer), out);
    },
    loaders: {},
    moduleLoaders: {
      *[name](value: V, input: ModuleInput) {
        demand(loadedVersions.includes(input.version), `unknown version ${input.version} of the module type '${name}'`);
        yield* fields.load(value, input);
        yield () => input.end();
      },
    },
  };
}

function* endAfter(rest: Walk | undefined, out: ModuleOutput): Walk {
  if (rest) yield* rest;
  out.end();
}
