import { type ComponentChildren, createContext, type VNode } from 'preact';
import { useContext, useMemo, useRef } from 'preact/hooks';
import type { Backend, Survey } from '../../remote/backend/backend.ts';
import '../styles/tokens.css';
import '../styles/base.css';
import '../styles/controls.css';
import '../styles/content.css';
import { Empty, Problem } from '../widgets/states.tsx';
import { Client } from './client.ts';
import { type Go, type Place, useOwnPlace } from './place.ts';
import { useLoad } from './use-load.ts';

/** What every screen works with. */
export interface Site {
  readonly client: Client;
  /** It is taken anew every second. */
  readonly survey: Survey;
  /** Why the survey is out of date, if it is. */
  readonly outage: Error | undefined;
  readonly place: Place;
  readonly go: Go;
}

interface Props {
  readonly backend: Backend;
  /** By default the screens inside have a place of their own, which starts empty. */
  readonly place?: [Place, Go];
  readonly surveyMs?: number;
  readonly children: ComponentChildren;
}

const SiteContext = createContext<Site | undefined>(undefined);

export function useSite(): Site {
  return useContext(SiteContext) as Site;
}

/** Gives the screens inside it their server. */
export function Connected({ backend, place: givenPlace, surveyMs = 1000, children }: Props): VNode {
  const ownPlace = useOwnPlace();
  const [place, go] = givenPlace ?? ownPlace;
  const { value, error } = useLoad(async () => ({ backend, survey: await backend.survey() }), [backend], surveyMs);
  const survey = value?.backend === backend ? value.survey : undefined;
  const latest = useRef(survey);
  latest.current = survey ?? latest.current;
  const db = /^\d+$/.test(place.db ?? '') ? Number(place.db) : (survey?.db ?? 0);
  const node = survey?.nodes.find(({ address }) => address === place.node)?.address;
  const client = useMemo(() => new Client(backend, () => latest.current as Survey, db, node), [backend, db, node]);
  if (!survey) return error ? <Problem error={error} /> : <Empty title="Connecting…" />;
  return <SiteContext.Provider value={{ client, survey, outage: error, place, go }}>{children}</SiteContext.Provider>;
}

/** How many keys a database has on the nodes whose keys are shown. */
export function keyCount({ client, survey }: Site, db = client.db): number {
  const { keyHolders } = client;
  return survey.nodes.reduce((sum, { address, keys }) => sum + (keyHolders.includes(address) ? (keys[db] ?? 0) : 0), 0);
}
