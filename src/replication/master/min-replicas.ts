import type { Guard } from '../../engine/dispatch/guards.ts';
import type { Engine } from '../../engine/engine.ts';
import type { InfoFields } from '../../engine/reporting/info.ts';
import type { Role } from '../role.ts';
import { minReplicasMaxLag, minReplicasToWrite } from '../settings.ts';
import type { Replicas } from './replicas.ts';

const refuseWrites: Guard = (client, command) =>
  !client.mustBeObeyed && client.wouldRun(command, ({ isWrite }) => isWrite)
    ? 'NOREPLICAS Not enough good replicas to write.'
    : undefined;

/**
 * A master that has lost touch with its replicas stops taking writes, which bounds what a failover
 * behind its back can lose. Returns the source of the INFO field.
 */
export function requireReplicas(
  { background, config, guards }: Pick<Engine, 'background' | 'config' | 'guards'>,
  role: Role,
  replicas: Replicas,
): () => InfoFields {
  const [wanted, maxLag] = [config.of(minReplicasToWrite), config.of(minReplicasMaxLag)];
  const isOn = (): boolean => wanted.value > 0 && maxLag.value > 0;
  const countGood = (): number => replicas.online.filter(({ lagSeconds }) => lagSeconds <= maxLag.value).length;
  let isRefusing = false;
  const update = (): void => {
    if (isRefusing === (isOn() && !role.master && countGood() < wanted.value)) return;
    isRefusing = !isRefusing;
    guards.toggle('role', refuseWrites, isRefusing);
  };
  for (const signal of [background.tick, replicas.changed, role.changed]) signal.listen(update);
  wanted.follow(update);
  maxLag.follow(update);
  return (): InfoFields => (isOn() ? { min_slaves_good_slaves: countGood() } : {});
}
