import type { NodeLabels } from './en.ts';

export const nodeLabels: NodeLabels = {
  roles: { master: '主节点', replica: '从节点', sentinel: '哨兵', down: '宕机' },
  cutOff: '网络已隔离',
  follows: (master) => `跟随 ${master}`,
  unlinked: (master) => `连不上 ${master}`,
};
