import { requirepass } from '../commands/acl/settings.ts';
import { rewriteConfigFile } from '../commands/config/rewrite.ts';
import { dir } from '../engine/config/core-settings.ts';
import { port, tlsPort, tlsReplication } from '../engine/config/peer-settings.ts';
import { ConfigError } from '../engine/config/setting-types.ts';
import type { Engine, Feature } from '../engine/engine.ts';
import { toHex } from '../protocol/bytes.ts';
import { Slice } from '../protocol/slice.ts';
import { sentinelCommands } from './commands/index.ts';
import { sentinelDirective } from './config/directive.ts';
import { Names } from './config/names.ts';
import { DEFAULT_OPTIONS } from './config/options.ts';
import { ID_LENGTH, readConfig } from './config/reader.ts';
import { DEFAULT_TIMINGS, type Timings } from './config/timings.ts';
import { ConfigTopics } from './config/topics.ts';
import { configLines } from './config/writer.ts';
import type { SentinelServices } from './host.ts';
import { sentinelInfo } from './info.ts';
import { Directory } from './monitoring/directory.ts';
import { ScriptQueue } from './script-queue.ts';
import type { Self } from './self.ts';
import { Tilt } from './tilt.ts';

const DEFAULT_PORT = 26_379;
/** Ticks come at random within this range, so that sentinels which started together do not all stand together. */
const MIN_TICK_MS = 50;
const MAX_TICK_MS = 100;
const SIMULATED_CRASH_EXIT_CODE = 99;

/** Leaves a server only the commands and INFO sections that a sentinel has. It must be installed first. */
export const sentinelRestrictions: Feature = {
  install({ commands, info }) {
    commands.admits = ({ name, flags }) => flags.includes('sentinel') || name.endsWith('|help');
    info.sections = ['Server', 'Clients', 'Stats', 'CPU', 'Sentinel'];
  },
};

export function sentinel(services: SentinelServices): Feature {
  return {
    presets: [[port.name, String(DEFAULT_PORT)]],
    install(engine) {
      const { commands, config, info, lifecycle, timer } = engine;
      const { file } = config;
      if (file === undefined) throw new ConfigError('Sentinel needs config file on disk to save state. Exiting...');
      const timings = { ...DEFAULT_TIMINGS };
      const tilt = new Tilt(timer, timings);
      const write = (): void => rewriteConfigFile(services.textFiles, config, file);
      const directory = new Directory(createSelf(engine, services, timings, tilt, write));
      const lines = config.linesOf(sentinelDirective);
      const topics = new ConfigTopics(lines, file);
      readConfig(topics, directory);
      lines.rewrite = () => configLines(directory, topics);
      commands.add('sentinel', sentinelCommands(directory, config));
      engine.identity.mode = 'sentinel';
      info.add('Sentinel', () => sentinelInfo(directory, tilt));
      // Only a sentinel that has its port may write the file, which could belong to the one that has it.
      lifecycle.startUpSteps.push(async () => {
        try {
          write();
        } catch (error) {
          throw new Error(`Sentinel config file ${file} is not writable: ${(error as Error).message}. Exiting...`);
        }
        start(directory, tilt);
      });
    },
  };
}

function warn({ log, publish }: Self, event: string, text: string): void {
  log('warning', `${event} ${text}`);
  publish(event, text);
}

function createSelf(engine: Engine, services: SentinelServices, timings: Timings, tilt: Tilt, write: () => void): Self {
  const { config, keyspace, log, pubsub, timer } = engine;
  const { dialer, programs } = services;
  const options = { ...DEFAULT_OPTIONS };
  const names = new Names(dialer, options, log);
  const isTls = config.of(tlsReplication);
  const directory = config.of(dir).value;
  const self: Self = {
    id: toHex(services.randomBytes(ID_LENGTH / 2)),
    epoch: 0n,
    failures: new Set(),
    options,
    timings,
    names,
    scripts: new ScriptQueue({ programs, directory, timer, timings, warn: (event, text) => warn(self, event, text) }),
    timer,
    random: keyspace.gate.store.random,
    log,
    port: () => (isTls.value && config.of(tlsPort).value) || config.of(port).value,
    password: () => config.of(requirepass).value,
    isTilted: () => tilt.isOn,
    dial: ({ host, port }, listener) => dialer.connect({ host: names.ipOf(host), port, isTls: isTls.value }, listener),
    publish: (channel, message) => void pubsub.publish(Slice.of(channel), Slice.of(message)),
    save() {
      try {
        write();
      } catch (error) {
        log('warning', `Sentinel was not able to save the new configuration on disk: ${(error as Error).message}`);
        return false;
      }
      log('notice', 'Sentinel new configuration saved on disk');
      return true;
    },
    crash() {
      log('warning', 'Sentinel CRASH because of SENTINEL simulate-failure');
      services.halt(SIMULATED_CRASH_EXIT_CODE);
    },
  };
  return self;
}

function start({ self, groups }: Directory, tilt: Tilt): void {
  self.log('notice', `Sentinel ID is ${self.id}`);
  for (const { master, options } of groups.values()) master.tell('warning', '+monitor', `quorum ${options.quorum}`);
  const tick = (): void => {
    self.timer.after(MIN_TICK_MS + self.random.below(MAX_TICK_MS - MIN_TICK_MS), tick);
    const change = tilt.tick();
    if (change) warn(self, change === 'entered' ? '+tilt' : '-tilt', `#tilt mode ${change}`);
    for (const group of groups.values()) group.tick();
    self.scripts.tick();
  };
  tick();
}
