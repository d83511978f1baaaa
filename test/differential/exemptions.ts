/** Redis's commands that have no generator, by reason. A name covers its subcommands. */
export const EXEMPTIONS: Record<string, string[]> = {
  scripting: ['evalsha', 'evalsha_ro', 'fcall', 'fcall_ro', 'function', 'script'],
  persistence: ['bgrewriteaof', 'bgsave', 'dump', 'lastsave', 'restore', 'save', 'waitaof'],
  replication: ['failover', 'psync', 'replconf', 'replicaof', 'role', 'slaveof', 'sync', 'wait'],
  cluster: ['asking', 'cluster', 'migrate', 'readonly', 'readwrite', 'restore-asking', 'trimslots'],
  'measures time': ['hotkeys'],
  'a module, with recordings of its own':
    'VADD VCARD VDIM VEMB VGETATTR VINFO VISMEMBER VLINKS VRANDMEMBER VRANGE VREM VSETATTR VSIM'.split(' '),
  'ends the server': ['shutdown'],
  'needs a native library': ['module|load', 'module|loadex', 'module|unload'],
  'takes a second, and always answers OK': ['pfselftest'],
};
