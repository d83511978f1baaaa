import { resolve } from '#runtime/paths';
import { parseAclFile } from '../../engine/acl/declarations.ts';
import type { Users } from '../../engine/acl/users.ts';
import type { Config } from '../../engine/config/config.ts';
import { dir } from '../../engine/config/core-settings.ts';
import { atPlace } from '../../engine/config/directive.ts';
import { ConfigError } from '../../engine/config/setting-types.ts';
import { type CommandSpec, command } from '../../engine/dispatch/command.ts';
import type { Log, TextFiles } from '../../engine/host.ts';
import { CommandError } from '../../protocol/command-error.ts';
import { ADMIN_FLAGS, ON_ALL_NODES } from './flags.ts';
import { aclfile, userDirective } from './settings.ts';
import { UserLines } from './user-lines.ts';

const NO_FILE = new CommandError(
  'ERR This Redis instance is not configured to use an ACL file. You may want to specify users via the ACL SETUSER command and then issue a CONFIG REWRITE (assuming you have a Redis configuration file set) in order to store users in the Redis configuration.',
);
const BOTH_SOURCES =
  'Configuring Redis with users defined in redis.conf and at the same setting an ACL file path is invalid. Define either an ACL file or users in redis.conf, but not both.';
const NOTHING_CHANGED = 'WARNING: ACL errors detected, no change to the previously active ACL rules was performed';

/** Keeps users across restarts: in the ACL file if there is one, and otherwise as lines of the config file. */
export class StoredUsers {
  readonly #users: Users;
  readonly #config: Config;
  readonly #files: TextFiles;

  constructor(users: Users, config: Config, files: TextFiles) {
    this.#users = users;
    this.#config = config;
    this.#files = files;
  }

  /** Call once every command exists, since rules name them. */
  loadAtStart(log: Log): void {
    const file = this.#config.of(aclfile);
    const lines = this.#config.linesOf(userDirective);
    if (file.value === '') {
      const userLines = new UserLines(this.#users);
      userLines.load(lines, this.#config.file, log);
      lines.rewrite = userLines.rewrite;
      return;
    }
    lines.forEach(() => {
      throw new ConfigError(BOTH_SOURCES);
    });
    atPlace(file.place, () => {
      const failure = this.#loadFile();
      if (failure) throw new ConfigError(`Aborting Redis startup because of ACL errors: ${failure}`);
    });
  }

  commands(log: Log): CommandSpec[] {
    const load = command({
      name: 'acl|load',
      summary: 'Replace all users with those in the ACL file, unless it has a mistake.',
      since: '6.0.0',
      arity: 2,
      flags: ADMIN_FLAGS,
      run: ({ reply }) => {
        const failure = this.#loadFile();
        if (failure) throw new CommandError(`ERR ${failure}`);
        reply.ok();
      },
    });

    const save = command({
      name: 'acl|save',
      summary: 'Write all users to the ACL file.',
      since: '6.0.0',
      arity: 2,
      flags: ADMIN_FLAGS,
      tips: ON_ALL_NODES,
      run: ({ reply }) => {
        const path = this.#path();
        try {
          this.#files.replace(path, `${this.#users.list().join('\n')}\n`);
        } catch (error) {
          log('warning', `Writing ACL file for ACL SAVE: ${(error as Error).message}`);
          throw new CommandError(
            'ERR There was an error trying to save the ACLs. Please check the server logs for more information',
          );
        }
        reply.ok();
      },
    });

    return [load, save];
  }

  #path(): string {
    const file = this.#config.of(aclfile).value;
    if (file === '') throw NO_FILE;
    return resolve(this.#config.of(dir).value, file);
  }

  /** Returns what went wrong, if anything did. */
  #loadFile(): string | undefined {
    const path = this.#path();
    const shownName = this.#config.of(aclfile).format();
    let contents: string;
    try {
      contents = this.#files.read(path);
    } catch (error) {
      return `Error loading ACLs, opening file '${shownName}': ${(error as Error).message}`;
    }
    const { profiles, errors } = parseAclFile(shownName, contents, this.#users);
    if (errors.length > 0) return [...errors, NOTHING_CHANGED].join(' ');
    this.#users.replaceAll(profiles);
    return undefined;
  }
}
