import type { Guard } from '../../engine/dispatch/guards.ts';
import type { Engine } from '../../engine/engine.ts';
import type { ExpiryMode } from '../../keyspace/gate.ts';
import type { Role } from '../role.ts';
import { replicaReadOnly, replicaServeStaleData } from '../settings.ts';

export interface RestrictionParts extends Pick<Engine, 'config' | 'executor' | 'guards' | 'identity' | 'keyspace'> {
  readonly role: Role;
}

const refuseWrites: Guard = (client, command) =>
  !client.mustBeObeyed && client.wouldRun(command, ({ isWrite }) => isWrite)
    ? "READONLY You can't write against a read only replica."
    : undefined;

const refuseStaleReads: Guard = (client, command) =>
  !client.mustBeObeyed && client.wouldRun(command, (called) => !called.has('stale'))
    ? "MASTERDOWN Link with MASTER is down and replica-serve-stale-data is set to 'no'."
    : undefined;

/** What a replica does not do: take its clients' writes, serve stale data if told not to, or expire keys. */
export function restrictReplica({ config, executor, guards, identity, keyspace, role }: RestrictionParts): void {
  const [isReadOnly, servesStaleData] = [config.of(replicaReadOnly), config.of(replicaServeStaleData)];
  const redirect: Guard = (client, command) => {
    const { redirects } = client;
    if (redirects === 'none' || client.mustBeObeyed) return undefined;
    const needsMaster = client.wouldRun(
      command,
      (called) => called.isWrite || (redirects === 'all' && called.isReadOnly),
    );
    return needsMaster ? `REDIRECT ${role.master?.host}:${role.master?.port}` : undefined;
  };
  const update = (): void => {
    guards.toggle('role', redirect, role.master !== undefined && identity.mode === 'standalone');
    guards.toggle('role', refuseWrites, role.master !== undefined && isReadOnly.value);
    guards.toggle('role', refuseStaleReads, role.isStale && !servesStaleData.value);
  };
  role.changed.listen(update);
  isReadOnly.follow(update);
  servesStaleData.follow(update);

  // A replica hides an expired key but keeps it: only the master's DEL removes it, so the two never diverge.
  keyspace.gate.expiryRules.push((): ExpiryMode => {
    if (!role.master) return 'delete';
    return executor.depth > 0 && executor.caller?.kind === 'master' ? 'ignore' : 'hide';
  });
}
