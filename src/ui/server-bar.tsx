import type { VNode } from 'preact';
import { countText } from '../remote/analysis/wording.ts';
import { keyCount, type Site, useSite } from './site/site.tsx';
import { Icon } from './widgets/icon.tsx';

/** Names the server, and chooses the node and the database. */
export function ServerBar(): VNode {
  const site = useSite();
  const { client, survey, place, go } = site;
  const { name, nodes, isCluster, isReadOnly } = survey;
  const product = nodes.find(({ address }) => address === client.nodes[0])?.product;
  const isUp = troubleOf(site) === undefined;
  const inUse = nodes.flatMap(({ keys }) => Object.keys(keys).map(Number));
  const databases = [...new Set([0, client.db, ...inUse])].sort((a, b) => a - b);
  // A sentinel that has only been overheard has said nothing of itself, and cannot be dialled.
  const choices = nodes.filter((node) => node.role !== 'sentinel' || node.product !== '');
  return (
    <header class="server-bar">
      <span class={`dot ${isUp ? 'good' : 'bad'}`} role="img" aria-label={isUp ? 'Connected' : 'Not connected'} />
      <h1>{name}</h1>
      <span class="muted wide-only">{[product, isCluster && 'cluster'].filter(Boolean).join(' · ')}</span>
      {isReadOnly && (
        <span class="tag warn">
          <Icon name="lock" />
          Read-only
        </span>
      )}
      <span class="spacer" />
      {choices.length > 1 && (
        <select
          aria-label="Node"
          value={place.node ?? ''}
          onChange={(event) => go({ node: event.currentTarget.value || undefined })}
        >
          <option value="">{isCluster ? 'All masters' : `Automatic (${survey.keyHolders[0]})`}</option>
          {choices.map(({ address, role }) => (
            <option key={address} value={address}>{`${address} · ${role}`}</option>
          ))}
        </select>
      )}
      {!isCluster && (
        <select
          aria-label="Database"
          value={client.db}
          onChange={(event) => go({ db: event.currentTarget.value, key: undefined })}
        >
          {databases.map((db) => (
            <option key={db} value={db}>{`db${db} · ${countText(keyCount(site, db), 'key')}`}</option>
          ))}
        </select>
      )}
    </header>
  );
}

/** Says so while a node that is in use cannot be reached. */
export function Outage(): VNode | null {
  const trouble = troubleOf(useSite());
  if (trouble === undefined) return null;
  return (
    <div class="outage" role="alert">
      <Icon name="warning" />
      <span>
        <strong>Connection lost.</strong> {trouble.trim().replace(/\.?$/, '.')} Trying again…
      </span>
    </div>
  );
}

function troubleOf({ client, survey, outage }: Site): string | undefined {
  const inUse = [...client.nodes, ...client.keyHolders];
  return outage?.message ?? survey.nodes.find(({ address, problem }) => problem && inUse.includes(address))?.problem;
}
