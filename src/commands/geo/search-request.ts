import type { Args } from '../../protocol/args.ts';
import { CommandError, SYNTAX_ERROR } from '../../protocol/command-error.ts';
import type { Slice } from '../../protocol/slice.ts';
import type { ReadOnly } from '../../values/read-only.ts';
import type { SortedSetValue } from '../../values/sorted-set/sorted-set-value.ts';
import { type Point, pointOf } from './geohash.ts';
import { boxAt, circleAt, pointAt } from './notation.ts';
import { Polygon } from './polygon.ts';
import type { Shape } from './sphere.ts';

const UNKNOWN_MEMBER = new CommandError('ERR could not decode requested zset member');
const BAD_COUNT = new CommandError('ERR COUNT must be > 0');
const ANY_WITHOUT_COUNT = new CommandError('ERR the ANY argument requires COUNT argument');

/** What a search command's name settles. */
export interface SearchForm {
  /** The GEORADIUS family starts with a point or a member, and a radius. GEOSEARCH names them in options. */
  readonly start: 'point' | 'member' | 'options';
  readonly canStore: boolean;
}

/** The arguments of a search. Where the index is missing, a member's position is too. */
export class SearchRequest {
  centre: Point | undefined = undefined;
  shape: Shape | undefined = undefined;
  /** Takes the place of a centre and a shape. */
  polygon: Polygon | undefined = undefined;
  order: 'asc' | 'desc' | undefined = undefined;
  count = Infinity;
  /** Takes the first `count` that it finds, not the nearest. */
  takesAny = false;
  withDistance = false;
  withScore = false;
  withPosition = false;
  /** The argument that names the key to store in, or 0. */
  destinationIndex = 0;
  storesDistance = false;
  readonly #args: Args;
  readonly #places: ReadOnly<SortedSetValue> | undefined;
  #centredOn: 'point' | 'member' | undefined = undefined;

  constructor(args: Args, form: SearchForm, places: ReadOnly<SortedSetValue> | undefined) {
    this.#args = args;
    this.#places = places;
    for (let i = this.#readStart(form); i < args.count; ) {
      const word = args.at(i);
      const taken =
        this.#readCommonOption(word, i) ||
        (form.start === 'options' ? this.#readAreaOption(word, i, form) : this.#readStoreOption(word, i, form));
      if (taken === 0) throw SYNTAX_ERROR;
      i += taken;
    }
    this.#check(form);
    if (this.count !== Infinity && !this.takesAny) this.order ??= 'asc';
  }

  /** How many facts the reply gives beside each name. */
  get detailCount(): number {
    return Number(this.withDistance) + Number(this.withScore) + Number(this.withPosition);
  }

  /** Returns where the options begin. */
  #readStart({ start, canStore }: SearchForm): number {
    if (start === 'options') {
      if (canStore) this.destinationIndex = 1;
      return canStore ? 3 : 2;
    }
    const radiusIndex = 2 + this.#readCentre(start, 2);
    if (this.centre) this.shape = circleAt(this.#args, radiusIndex);
    return radiusIndex + 2;
  }

  // Each of these returns how many arguments it took.

  #readCentre(kind: 'point' | 'member', index: number): number {
    this.#centredOn = kind;
    if (kind === 'point') {
      this.centre = pointAt(this.#args, index);
      return 2;
    }
    if (this.#places) {
      const found = this.#places.find(this.#args.at(index));
      if (!found) throw UNKNOWN_MEMBER;
      this.centre = pointOf(found.score());
    }
    return 1;
  }

  #readCommonOption(word: Slice, index: number): number {
    if (word.is('count') && index + 1 < this.#args.count) {
      this.count = this.#args.integer(index + 1);
      if (this.count <= 0) throw BAD_COUNT;
      return 2;
    }
    if (word.is('asc')) this.order = 'asc';
    else if (word.is('desc')) this.order = 'desc';
    else if (word.is('any')) this.takesAny = true;
    else if (word.is('withdist')) this.withDistance = true;
    else if (word.is('withhash')) this.withScore = true;
    else if (word.is('withcoord')) this.withPosition = true;
    else return 0;
    return 1;
  }

  #readAreaOption(word: Slice, index: number, { canStore }: SearchForm): number {
    const left = this.#args.count - index - 1;
    const next = index + 1;
    if (canStore && word.is('storedist')) {
      this.storesDistance = true;
      return 1;
    }
    if (this.polygon) return 0;
    if (word.is('bypolygon') && left >= 2 && !this.#centredOn && !this.shape) {
      this.polygon = new Polygon(this.#args, next);
      return 2 + 2 * this.polygon.vertexCount;
    }
    if (word.is('frommember') && left >= 1 && this.#centredOn !== 'point') return 1 + this.#readCentre('member', next);
    if (word.is('fromlonlat') && left >= 2 && this.#centredOn !== 'member') return 1 + this.#readCentre('point', next);
    if (word.is('byradius') && left >= 2 && this.shape?.isBox !== true) {
      this.shape = circleAt(this.#args, next);
      return 3;
    }
    if (word.is('bybox') && left >= 3 && this.shape?.isBox !== false) {
      this.shape = boxAt(this.#args, next);
      return 4;
    }
    return 0;
  }

  #readStoreOption(word: Slice, index: number, { canStore }: SearchForm): number {
    if (!canStore || (!word.is('store') && !word.is('storedist')) || index + 1 === this.#args.count) return 0;
    this.destinationIndex = index + 1;
    this.storesDistance = word.is('storedist');
    return 2;
  }

  #check({ start }: SearchForm): void {
    if (this.destinationIndex > 0 && this.detailCount > 0) {
      const storing = start === 'options' ? 'GEOSEARCHSTORE' : 'STORE option in GEORADIUS';
      throw new CommandError(`ERR ${storing} is not compatible with WITHDIST, WITHHASH and WITHCOORD options`);
    }
    if (start === 'options' && !this.polygon && !(this.#centredOn && this.shape)) {
      const choice = this.#centredOn ? 'BYRADIUS and BYBOX' : 'FROMMEMBER or FROMLONLAT';
      throw new CommandError(`ERR exactly one of ${choice} can be specified for ${this.#args.text(0)}`);
    }
    if (this.takesAny && this.count === Infinity) throw ANY_WITHOUT_COUNT;
  }
}
