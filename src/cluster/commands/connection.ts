import type { Call } from '../../engine/dispatch/call.ts';
import type { ClusterCommand } from './cluster-command.ts';

/** A client that has sent CLIENT CAPA REDIRECT may choose outside a cluster too. */
function chooseRedirects({ client, reply }: Call, redirects: 'writes' | 'all'): boolean {
  if (client.redirects === 'none') return false;
  client.redirects = redirects;
  reply.ok();
  return true;
}

const asking: ClusterCommand = {
  name: 'asking',
  summary: 'Have the next command served by a node that is still importing its slot.',
  since: '3.0.0',
  arity: 1,
  flags: ['fast'],
  categories: ['connection'],
  run({ client, reply }, { clientModes }) {
    clientModes.ask(client);
    reply.ok();
  },
};

const readonly: ClusterCommand = {
  name: 'readonly',
  summary: "Have a replica serve this connection's reads instead of redirecting them.",
  since: '3.0.0',
  arity: 1,
  flags: ['loading', 'stale', 'fast'],
  categories: ['connection'],
  run({ client, reply }, { clientModes }) {
    clientModes.replicaReaders.add(client);
    reply.ok();
  },
  runAlone: (call) => chooseRedirects(call, 'writes'),
};

const readwrite: ClusterCommand = {
  ...readonly,
  name: 'readwrite',
  summary: 'Undo READONLY.',
  run({ client, reply }, { clientModes }) {
    clientModes.replicaReaders.delete(client);
    reply.ok();
  },
  runAlone: (call) => chooseRedirects(call, 'all'),
};

export const CONNECTION_COMMANDS = [asking, readonly, readwrite];
