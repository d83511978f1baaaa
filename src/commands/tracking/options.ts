import type { Call } from '../../engine/dispatch/call.ts';
import type { Tracker, TrackingMode } from '../../engine/tracking/tracker.ts';
import { CommandError, SYNTAX_ERROR } from '../../protocol/command-error.ts';

const SWITCHES = ['bcast', 'optin', 'optout', 'noloop'] as const;
const FIRST_OPTION = 3;
const PREFIX_HEAP_BYTES = 128;
const RESTART = 'before disabling tracking for this client, and then re-enabling it with a different mode.';

/** What follows CLIENT TRACKING ON or OFF. */
export interface TrackingOptions {
  readonly switches: ReadonlySet<(typeof SWITCHES)[number]>;
  readonly prefixes: readonly string[];
  readonly redirectId: number;
}

export function parseOptions({ args, heap }: Call, isConnected: (clientId: number) => boolean): TrackingOptions {
  const switches = new Set<(typeof SWITCHES)[number]>();
  const prefixes: string[] = [];
  let redirectId = 0;
  for (let i = FIRST_OPTION; i < args.count; i++) {
    const hasValue = i + 1 < args.count;
    const name = SWITCHES.find((candidate) => args.is(i, candidate));
    if (name) {
      switches.add(name);
    } else if (hasValue && args.is(i, 'prefix')) {
      heap.borrow(PREFIX_HEAP_BYTES + args.lengthAt(i + 1));
      prefixes.push(args.text(++i));
    } else if (hasValue && args.is(i, 'redirect')) {
      if (redirectId !== 0) throw new CommandError('ERR A client can only redirect to a single other client');
      redirectId = args.integer(++i);
      if (!isConnected(redirectId)) throw new CommandError('ERR The client ID you want redirect to does not exist');
    } else {
      throw SYNTAX_ERROR;
    }
  }
  return { switches, prefixes, redirectId };
}

/** The mode that options ask for. Throws if they contradict each other, or the tracking that is already on. */
export function checkedMode({ switches, prefixes }: TrackingOptions, current: Tracker | undefined): TrackingMode {
  const [bcast, optin, optout] = SWITCHES.map((name) => switches.has(name));
  if (!bcast && prefixes.length > 0) throw new CommandError('ERR PREFIX option requires BCAST mode to be enabled');
  if (current && bcast !== (current.mode === 'bcast'))
    throw new CommandError(`ERR You can't switch BCAST mode on/off ${RESTART}`);
  if (bcast && (optin || optout)) throw new CommandError('ERR OPTIN and OPTOUT are not compatible with BCAST');
  if (optin && optout) throw new CommandError("ERR You can't specify both OPTIN mode and OPTOUT mode");
  if ((optin && current?.mode === 'optout') || (optout && current?.mode === 'optin'))
    throw new CommandError(`ERR You can't switch OPTIN/OPTOUT mode ${RESTART}`);
  checkOverlaps(prefixes, [...(current?.prefixes ?? [])].sort());
  return bcast ? 'bcast' : optin ? 'optin' : optout ? 'optout' : 'default';
}

/** Prefixes that overlap would report a key twice. */
function checkOverlaps(prefixes: readonly string[], existing: readonly string[]): void {
  // Once sorted, a prefix is followed by all those that start with it.
  const overlapping = new Set<string>();
  let stem: string | undefined;
  for (const prefix of prefixes.concat(existing).sort()) {
    if (stem !== undefined && prefix.startsWith(stem)) overlapping.add(stem).add(prefix);
    else stem = prefix;
  }
  const index = prefixes.findIndex((prefix) => overlapping.has(prefix));
  if (index === -1) return;
  const prefix = prefixes[index];
  const overlaps = (other: string): boolean => prefix.startsWith(other) || other.startsWith(prefix);
  const old = existing.find(overlaps);
  const other = old ?? prefixes.find((later, at) => at > index && overlaps(later));
  throw new CommandError(
    `ERR Prefix '${prefix}' overlaps with ${old === undefined ? 'another provided' : 'an existing'} prefix '${other}'. Prefixes for a single client must not overlap.`,
  );
}
