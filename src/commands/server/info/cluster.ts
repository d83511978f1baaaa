import type { Feature } from '../../../engine/engine.ts';

/** A server that is in no cluster. */
export const clusterSection: Feature = {
  install({ info }) {
    info.add('Cluster', () => ({ cluster_enabled: 0 }));
  },
};
