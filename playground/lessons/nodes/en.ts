export const nodeLabels = {
  roles: { master: 'master', replica: 'replica', sentinel: 'sentinel', down: 'down' },
  cutOff: 'Cut off',
  follows: (master: string) => `Follows ${master}`,
  unlinked: (master: string) => `No link to ${master}`,
};

export type NodeLabels = typeof nodeLabels;
