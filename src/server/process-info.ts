import { PROCESS } from '#runtime/process';
import { humanBytes } from '../commands/server/memory-figures.ts';
import type { Config } from '../engine/config/config.ts';
import { hz } from '../engine/config/core-settings.ts';
import { port, tlsPort } from '../engine/config/peer-settings.ts';
import { path } from '../engine/config/setting-types.ts';
import type { Engine, Feature } from '../engine/engine.ts';
import type { Services } from '../engine/host.ts';
import type { InfoFields } from '../engine/reporting/info.ts';
import { REDIS_VERSION, RESPITE_VERSION } from '../engine/version.ts';
import { ioThreads } from '../platform/io-threads/settings.ts';
import { toHex } from '../protocol/bytes.ts';
import { bind, unixsocket } from './network-settings.ts';

const RUN_ID_BYTES = 20;

function listenerFields(config: Config): InfoFields {
  const addresses = config
    .of(bind)
    .value.map((address) => `,bind=${address}`)
    .join('');
  const onPort = (name: string, number: number): string | false =>
    number !== 0 && addresses !== '' && `name=${name}${addresses},port=${number}`;
  const socketPath = config.of(unixsocket).format();
  const listeners = [
    onPort('tcp', config.of(port).value),
    socketPath && `name=unix,bind=${socketPath}`,
    onPort('tls', config.of(tlsPort).value),
  ];
  return Object.fromEntries(listeners.flatMap((text, index) => (text ? [[`listener${index}`, text]] : [])));
}

/** Thread 0 runs the commands, and serves the clients that no I/O thread has. */
function threadFields({ config, connections, stats }: Engine): InfoFields {
  const clientCounts = new Array(config.of(ioThreads).value).fill(0);
  for (const { transport } of connections.byId.values()) clientCounts[transport.ioThread ?? 0]++;
  const { counters } = stats;
  const own = { reads: counters.reads - stats.threaded('reads'), writes: counters.writes - stats.threaded('writes') };
  return Object.fromEntries(
    clientCounts.map((clients, number) => {
      const { reads, writes } = number === 0 ? own : stats.ofThread(number);
      return [`io_thread_${number}`, `clients=${clients},reads=${reads},writes=${writes}`];
    }),
  );
}

/** What INFO says of the process. For an embedded server, memory and CPU time are the whole application's. */
export const processInfo = ({ randomBytes, usage }: Services): Feature => ({
  install(engine) {
    const { clock, config, identity, info, keyspace, memory, timer } = engine;
    const runId = toHex(randomBytes(RUN_ID_BYTES));
    const startedAtMs = timer.nowMs();

    info.add('Server', () => {
      const uptimeSeconds = Math.floor((timer.nowMs() - startedAtMs) / 1000);
      return {
        redis_version: REDIS_VERSION,
        // Some tools require these. A Redis that was built from a release archive says the same.
        redis_git_sha1: '00000000',
        redis_git_dirty: 0,
        server_name: 'respite',
        respite_version: RESPITE_VERSION,
        redis_mode: identity.mode,
        os: PROCESS.systemName,
        arch_bits: PROCESS.pointerBits,
        multiplexing_api: PROCESS.multiplexer,
        ...(PROCESS.nodeVersion && { node_version: PROCESS.nodeVersion }),
        process_id: PROCESS.id,
        run_id: runId,
        tcp_port: config.of(port).value || config.of(tlsPort).value,
        server_time_usec: clock.nowUs(),
        uptime_in_seconds: uptimeSeconds,
        uptime_in_days: Math.floor(uptimeSeconds / 86_400),
        hz: config.of(hz).value,
        configured_hz: config.of(hz).value,
        lru_clock: keyspace.gate.access.seconds,
        executable: path.format(PROCESS.executable),
        config_file: path.format(config.file ?? ''),
        io_threads_active: config.of(ioThreads).value > 1 && config.of(port).value !== 0 ? 1 : 0,
        ...listenerFields(config),
      };
    });

    // Node itself is tens of megabytes that `used_memory` leaves out, and they are no fragmentation.
    const startUpBytes = usage.residentBytes();
    info.add('Memory', () => {
      const residentBytes = usage.residentBytes();
      const { usedBytes } = memory.read();
      const { touchedBytes } = keyspace.gate.store.arena;
      return {
        used_memory_rss: residentBytes,
        used_memory_rss_human: humanBytes(residentBytes),
        used_memory_heap: usage.heapBytes(),
        total_system_memory: PROCESS.systemMemoryBytes,
        total_system_memory_human: humanBytes(PROCESS.systemMemoryBytes),
        rss_overhead_ratio: (residentBytes / Math.max(1, startUpBytes + touchedBytes)).toFixed(2),
        rss_overhead_bytes: residentBytes - startUpBytes - touchedBytes,
        mem_fragmentation_ratio: (residentBytes / Math.max(1, startUpBytes + usedBytes)).toFixed(2),
        mem_fragmentation_bytes: residentBytes - startUpBytes - usedBytes,
      };
    });

    info.add('Threads', () => threadFields(engine));

    info.add('CPU', () => {
      const { system, user } = usage.cpuUs();
      const thread = usage.threadCpuUs?.();
      const seconds = (microseconds: number): string => (microseconds / 1e6).toFixed(6);
      return {
        used_cpu_sys: seconds(system),
        used_cpu_user: seconds(user),
        // The server never forks.
        used_cpu_sys_children: seconds(0),
        used_cpu_user_children: seconds(0),
        ...(thread && {
          used_cpu_sys_main_thread: seconds(thread.system),
          used_cpu_user_main_thread: seconds(thread.user),
        }),
      };
    });
  },
});
