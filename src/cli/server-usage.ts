export const USAGE = `Usage: respite [/path/to/redis.conf] [--directive value ...] [-]
       respite /path/to/sentinel.conf --sentinel

Runs a Redis server. It reads the file, then standard input if - is given, then the
directives; the last value of a setting counts. --name=value works too.

Common directives:
  -p, --port <port>            Port to listen on (default: 6379)
  --bind <address> ...         Addresses to listen on (default: this machine only)
  --unixsocket <path>          Listen on a Unix socket too
  --requirepass <password>     Make clients log in
  --dir <folder>               Where the data is kept (default: the current folder)
  --appendonly yes|no          Log every write, so that it survives a crash (default: yes)
  --save <seconds> <changes>   When to write dump.rdb; --save '' never does
  --maxmemory <size>           Memory limit, such as 256mb (default: none)
  --maxmemory-policy <policy>  What to evict at the limit, such as allkeys-lru (default: noeviction)
  --replicaof <host> <port>    Be a replica of another server
  --cluster-enabled yes        Be a node of a cluster
  --rest-port <port>           Serve Upstash's REST protocol too
  --rest-token <token>         The token that its clients must send
  --loglevel <level>           debug, verbose, notice, warning or nothing (default: notice)
  --logfile <file>             Log to a file, not to standard output
  --daemonize yes              Run in the background
Any other setting of redis.conf is given in the same way: see docs/configuration.md.

Other commands, each with its own --help:
  respite cli [command ...]               Send commands to a server, as redis-cli does
  respite ui [url]                        Look inside a server in the browser
  respite backup <url> <file>             Save a dump of a running server
  respite inspect <url | path>            Find big keys, and what takes the memory
  respite cluster start | create | status Run, form or check a cluster
  respite -v, --version                   Print the version

Examples:
  respite -p 7000 --dir ./data
  respite --appendonly no --save ''       Keep nothing on disk
  respite /etc/redis/redis.conf --daemonize no`;
