/** For the subcommands of ACL that any user may be allowed. */
export const PLAIN_FLAGS = ['noscript', 'loading', 'stale', 'sentinel'] as const;
export const ADMIN_FLAGS = ['admin', ...PLAIN_FLAGS] as const;
export const ON_ALL_NODES = ['request_policy:all_nodes', 'response_policy:all_succeeded'];
